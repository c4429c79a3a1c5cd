"""Names of people. Each is one word."""

# ruff: noqa: SIM905 (a list literal would take a line for each word)

# None is also one of the traits, occupations or verbs in `words`.
FIRST_NAMES = """Ada Alan Amir Ann Anya Ben Bob Carl Chen Clara Dana David Diego Elena Eli Emma Eva Farah Felix Fred
    Gina Hana Hugo Ian Ines Ivan Jack Jin Julia Kai Kate Kofi Lara Leo Lily Luis Maya Mei Mia Nadia Nick Nina Noah Olga
    Omar Oscar Paul Priya Raj Rita Rosa Sam Sara Sven Tara Theo Tom Uma Vera Victor Wendy Yara Yuki Zoe""".split()

# Of five letters at most, for texts that repeat a name often.
SHORT_NAMES = """Ada Alex Amir Anne Bea Bob Carl Chen Dana Dave Elif Emma Erin Fae Femi Fiona Gary Gita Hana Harry Hugo
    Ida Ivan Jade Jon Kai Kira Leo Lina Max Mei Nina Noor Olga Omar Pia Polly Raj Rex Rosa Sam Sara Tom Uma Vera Wren
    Yuki Zoe""".split()

# For full names as records hold them, a few with an accent or an apostrophe.
GIVEN_NAMES = "Ada Bo Chen Dara Emil Fay Gus Hana Ivo Jo Kofi Lena Mei Noor Omar Pia Raúl Sana Tom Zoë".split()
FAMILY_NAMES = "Abara Berg Costa Diaz Eze Fox Gray Haas Ito Khan Lund Müller Novak O'Neil Park Roy Silva Wu".split()
