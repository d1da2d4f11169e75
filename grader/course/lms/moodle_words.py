"""The worksheet's words, from Moodle's language packs.

The languages are English, German, French, Spanish, Portuguese (of Portugal and of Brazil),
Dutch, Italian and Catalan. A word stands once, however many of them share it.
"""

import re
from functools import cache

from grader.course.students import letters_of

# fmt: off
IDENTIFIER = (
    "Identifier", "Identifiant", "Identificador", "Identificatie", "Identificativo", "ID",
)
FULL_NAME = (
    "Full name", "Vollständiger Name", "Nom complet", "Nombre completo", "Nome completo",
    "Volledige naam", "Nome",
)
LOGINS = (
    "Email address", "E-Mail-Adresse", "Adresse de courriel", "Dirección de correo", "E-mail",
    "Endereço de e-mail", "E-mailadres", "Indirizzo email", "Adreça electrònica",
    "ID number", "ID-Nummer", "Matrikelnummer", "Numéro d’identification", "Número de ID",
    "Número de identificação", "Número de identificação (ID)", "Nummer (ID)",
    "Codice identificativo", "Número ID",
    "Username", "Anmeldename", "Nom d’utilisateur", "Nombre de usuario", "Nome de utilizador",
    "Identificação de usuário", "Gebruikersnaam", "Nom d'usuari",
)
STATUS = ("Status", "Statut", "Estado", "Stato", "Estat")
DUE_DATE = (
    "Due date", "Fälligkeitsdatum", "Abgabetermin", "Date de remise", "Date limite",
    "Fecha de entrega", "Data de entrega", "Data limite para submeter trabalhos",
    "Uiterste inleverdatum", "Termine consegne", "Data de venciment",
)
GROUP = ("Group", "Gruppe", "Groupe", "Grupo", "Groep", "Gruppo", "Grup")
GRADE = (
    "Grade", "Bewertung", "Note", "Calificación", "Nota", "Avaliação", "Cijfer", "Valutazione",
    "Qualificació",
)
MAXIMUM_OR_SCALE = (
    "Maximum grade", "Bestwertung", "Note maximale", "Calificación máxima", "Nota máxima",
    "Maximaal cijfer", "Valutazione massima", "Qualificació màxima",
    "Scale", "Skala", "Barème", "Escala", "Schaal", "Scala",
)
NO = ("No", "Nein", "Non", "Não", "Nee")
DRAFT = (  # how a status starts
    "Draft", "Entwurf", "Brouillon", "Borrador", "Rascunho", "Trabalho em curso", "Concept",
    "Bozza", "Esborrany",
)
PARTICIPANT = (
    "Participant", "Teilnehmer/in", "Teilnehmerin", "Participante", "Deelnemer", "Partecipante",
)
# Of the ordinary export of grades: its last title, and how a grade column's title ends.
LAST_DOWNLOADED = (
    "Last downloaded from this course", "Dernier téléchargement depuis ce cours",
    "Zuletzt aus diesem Kurs geladen", "Última descarga de este curso",
)
SHOWN_AS = ("(Real)", "(Percentage)", "(Letter)")
# fmt: on

# Not Moodle's own: what teachers call groups.
GROUP_NAME = re.compile(
    r"(?i)\b(team|group|gruppe|groupe|grupp?o|groep|grup|[ée]quip[eoa]|pair|binôme)(\b|\d)"
    r"|^\S*\d\S*$"  # G7
)


def is_among(text: str, spellings: tuple[str, ...]) -> bool:
    """Tells whether the text is one of these, whatever its case, accents and punctuation."""
    return letters_of(text) in spelled(spellings)


@cache
def spelled(spellings: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the letters of each."""
    return tuple(map(letters_of, spellings))
