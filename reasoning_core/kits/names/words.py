"""Words for made-up facts. No list holds opposites or near synonyms, so a word's meaning adds no premise."""

# ruff: noqa: SIM905 (a list literal would take a line for each word)

# Adjectives for a person.
TRAITS = """ambitious athletic bilingual blond brave busy calm careful cheerful clumsy creative curious famous forgetful
    freckled frugal funny generous honest hungry insured kind left-handed loyal lucky married musical nearsighted
    nostalgic patient polite punctual quiet rich romantic sarcastic shy sleepy strong stubborn sunburnt superstitious
    tall tattooed thirsty tidy vaccinated vegetarian wise young""".split()

# Adjectives for anyone or anything.
QUALITIES = """agile alert ancient bashful bitter blunt bold bouncy brisk bumpy busy calm careful cheerful chilly clever
    cosy crafty creaky crisp curly dainty damp dizzy dusty eager earthy elegant fancy feisty fierce floral fluffy foggy
    formal fragile frank frugal fruity funny gentle gifted glossy grand grateful greedy hardy hasty heavy hollow honest
    hopeful humble hungry idle itchy jumpy keen lanky leafy lively lonely loyal lucky magnetic mellow merry misty modern
    muddy musical narrow neat noble noisy opaque patient plain playful polite popular prompt quaint rare red rich round
    royal rusty sandy silky sleepy slender smoky snowy solid speckled spicy sticky strict sturdy sunny tall tame thirsty
    tidy urban vivid wary wise witty wooden young""".split()

# Nouns for a person, all with regular plurals.
OCCUPATIONS = """actor archer architect astronomer baker banker barber beekeeper birdwatcher blogger boxer brewer camper
    carpenter cellist chemist climber collector cyclist dancer dentist diver drummer editor electrician farmer fencer
    florist gardener geologist golfer hiker historian homeowner investor jeweller juggler knitter landlord lawyer
    librarian magician mechanic nurse painter parent photographer pilot plumber poet potter programmer referee rower
    runner sailor singer skater skier student surfer tailor teacher translator volunteer voter weaver welder""".split()

# Each is one word, in the singular.
ANIMALS = """badger bear beaver camel cat cow crab crow dog donkey eagle ferret fox frog goat hare heron horse lion
    lizard llama mole mouse otter owl panda parrot rabbit seal squirrel swan tiger toad turtle whale zebra""".split()

# What one person does to another. Each takes a plain -s, and -d or -ed.
REGULAR_VERBS = """admire advise amuse avoid blame call challenge consult defend employ encourage fear follow greet help
    imitate interrupt interview invite like mentor owe praise protect quote recommend remember respect sponsor support
    surprise tease thank train trust visit warn""".split()

# What a person or an animal does to another. None is symmetric, and some are irregular in the past.
THIRD_PERSON_VERBS = """admires advises amuses annoys applauds avoids blames calls chases cheers consults defends
    distracts employs entertains fears feeds finds follows forgives greets guards guides hears helps hires ignores
    imitates impresses informs inspires invites judges likes needs notices obeys outruns paints pays photographs praises
    protects pulls pushes questions remembers rescues respects rewards scolds sees serves sketches startles supports
    teaches teases thanks tickles trains trusts visits wakes warns watches""".split()
