# Name:


class Account:
    def __init__(self, owner, balance):
        """Opens an account that holds the given balance."""

    def deposit(self, amount):
        """Adds the amount."""

    def withdraw(self, amount):
        """Takes the amount. If there is too little, it raises ValueError and takes nothing."""

    def transfer(self, amount, other):
        """Moves the amount into the other account."""

    def __str__(self):
        """Returns the owner and the balance, as in "Ada: 10"."""
