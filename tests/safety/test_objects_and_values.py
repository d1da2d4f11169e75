"""Objects stay in the worker, values travel as copies, and exceptions can be caught."""

import json
from collections import Counter, OrderedDict, deque, namedtuple
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import islice

import pytest
from grader.checks.objects.handle import StudentObject
from sandbox_kit import code_for

from grader.checks.calls import snippet
from grader.checks.failure import Failure
from grader.checks.student import Student
from grader.errors import GraderError
from grader.sandbox.replies import Opaque
from grader.sandbox.values import Yielded, from_plain, to_plain

BANK = """
class Overdrawn(ValueError): pass
class Account:
    fee = 2
    def __init__(self, balance=0): self.balance = balance
    @classmethod
    def empty(cls): return cls()
    def deposit(self, amount): self.balance += amount
    def withdraw(self, amount):
        if amount > self.balance: raise Overdrawn('too much')
        self.balance -= amount
    def show(self): print(self.balance)
    def hang(self):
        while True: pass
    def later(self): raise NotImplementedError
    def __repr__(self): return f'Account({self.balance})'
    def __eq__(self, other): return self.balance == getattr(other, 'balance', other)
    def __lt__(self, other): return self.balance < other.balance
    def __add__(self, other): return Account(self.balance + other.balance)
    def __rmul__(self, times): return Account(times * self.balance)
class Stack(list):
    def push(self, item): self.append(item)
def richest(accounts): return max(accounts)
def pair(): return [Account(1), Account(2)]
def count():
    n = 0
    while True:
        yield n
        n += 1
def same(value=None, *, extra=None):
    if extra is not None: extra.append(1)
    return value
def apply(function, value): return function(value)
def fail(name): raise eval(name)
"""
NAMES = "Account Overdrawn Stack richest pair count same apply fail absent"


@pytest.fixture
def code(launcher):
    with code_for(launcher, BANK, *NAMES.split()) as code:
        code.runner.load()
        yield code


@pytest.fixture
def student(code):
    return Student(code)


def test_methods_attributes_and_operators(student):
    account = student.Account(balance=10)
    account.deposit(amount=5)
    account.owner = "Ada"
    assert (account.balance, account.owner, student.Account.fee) == (15, "Ada", 2)
    assert (str(account), repr(account), f"{account}") == ("Account(15)",) * 3
    assert account.show.run().printed == "15\n"
    assert account + student.Account(1) == student.Account(16) != account
    assert student.Account.empty() < account == 15
    assert (2 * account).balance == 30
    assert isinstance(account, student.Account) and not isinstance(account, student.Stack)
    assert account and not hasattr(account, "debt")


def test_a_listed_class_stays_an_object_though_it_is_a_list(student):
    stack = student.Stack()
    assert not stack
    stack.push(1)
    stack.push(2)
    stack[0] = 3
    assert (len(stack), list(stack), stack[-1], 3 in stack) == (2, [3, 2], 2, True)
    assert stack == [3, 2]


def test_objects_pass_between_functions_and_keep_their_identity(student):
    poor, rich = student.pair()
    assert student.richest([poor, rich]) is rich
    assert student.apply(student.Account, 3).balance == 3
    assert student.apply(abs, -3) == 3


def test_a_generator_is_run_only_as_far_as_the_check_goes(student):
    assert list(islice(student.count(), 3)) == [0, 1, 2]
    (outcome,) = student.apply.each([(iter, [1, 2])], lists_iterators=True)
    assert outcome.returned == Yielded([1, 2]) != [1, 2]


@pytest.mark.parametrize("base", ["object", "int", "str", "list", "dict", "float", "tuple"])
@pytest.mark.parametrize("name", ["Anything", "make"])
def test_an_object_that_equals_everything_earns_nothing(launcher, base, name):
    source = f"class Anything({base}):\n __eq__ = lambda *_: True\ndef make(): return Anything()"
    with code_for(launcher, source, name) as code:
        for expected in (5, "five", [5], {5: 5}, None):
            with pytest.raises(AssertionError):
                assert code.functions[name]() == expected


def test_exceptions_can_be_caught_by_their_own_and_their_built_in_class(student):
    account = student.Account(1)
    for kind in (ValueError, student.Overdrawn, Failure):
        with pytest.raises(kind, match=r"^too much$") as caught:
            account.withdraw(20)
    assert caught.value.message.startswith("account.withdraw(20) stopped with an error (Overdrawn")
    assert not isinstance(caught.value, KeyError)
    assert type(caught.value.replaced(title="x")) is Failure


@pytest.mark.parametrize(
    "kind", [KeyError, FileNotFoundError, StopIteration, SystemExit, AssertionError, SyntaxError]
)
def test_each_built_in_exception_arrives(student, kind):
    with pytest.raises(kind) as caught:
        student.fail(kind.__name__)
    assert isinstance(caught.value, Failure)


def test_a_catch_all_does_not_excuse_missing_or_unfinished_code(code, student):
    attempts = {
        "student.Account().withdraw(1)": False,
        "student.absent()": True,
        "student.Account().later()": True,
        "student.Account().close()": True,
        "student.Account().withdraw()": True,
    }
    for attempt, is_overlooked in attempts.items():
        code.begin_case()
        with pytest.raises(Failure):
            eval(attempt)
        assert bool(code.overlooked({"raises", "Exception"})) == is_overlooked, attempt


def test_an_object_is_lost_with_its_worker(student):
    account = student.Account()
    with pytest.raises(Failure, match="still running"):
        account.hang()
    student.Account(7)
    with pytest.raises(Failure, match=r"account.hang\(\) was still running"):
        account.deposit(1)


def test_a_missing_member_or_a_lost_object_is_named(code, student):
    account = student.Account()
    with pytest.raises(AttributeError) as caught:
        account.close()
    assert "account has no attribute or method called 'close'" in caught.value.message
    code.runner.close()
    with pytest.raises(Failure, match="the object was lost"):
        account.deposit(1)


def test_a_case_can_be_repeated_and_pasted(code, student, capsys):
    _, account = student.pair()
    account.balance = 4
    with pytest.raises(ValueError):
        account.withdraw(20)
    account += student.Account(1)
    assert account.balance == 5
    calls = code.calls
    exec(BANK + snippet(calls), {})
    assert capsys.readouterr().out == "Overdrawn('too much')\n5\n"
    code.begin_case()
    assert [code.ask(made.call) for made in calls][-1].outcome.returned == 5


def test_the_number_of_objects_is_bounded(launcher):
    with code_for(launcher, "def many(): return [object() for _ in range(20_001)]", "many") as code:
        *kept, surplus = Student(code).many()
    assert {type(handle) for handle in kept} == {StudentObject}
    assert isinstance(surplus, Opaque)


Point = namedtuple("Point", "x y")
VALUES = [
    *(b"\xff", bytearray(b"a"), 1j, range(1, 9, 2), Fraction(1, 3), Decimal("1.10")),
    *(Counter("aab"), OrderedDict(b=1, a=2), deque([1]), Point(1, [2]), {1: 2}.keys()),
    *({1: 2}.items(), date(2024, 2, 29), datetime(2024, 2, 29, 1), timedelta(1), {(1,): {2}}),
]


def test_values_of_the_standard_library_travel_and_can_be_stored(student):
    for value in VALUES:
        stored = from_plain(json.loads(json.dumps(to_plain(value))))
        for copy in (student.same(value), stored):
            assert (copy, repr(copy)) == (value, repr(value))


def test_a_changed_keyword_argument_is_copied_back(student):
    extra = []
    assert student.same.run([[1]], extra=extra).args == [[[1]]]
    student.same(extra=extra)
    assert extra == [1]


def test_an_argument_that_cannot_be_sent_is_the_checks_fault(student):
    with pytest.raises(GraderError, match=r"<lambda>.* to same"):
        student.same([lambda: 0])
