"""Rule English as people type it: each case is read rightly, or refused with the cause. Cases are model-labelled."""

import json

import pytest

import reasoning_core as rc
from reasoning_core.engines.chaining import Literal
from reasoning_core.notation.rule_doubts import Doubts
from reasoning_core.notation.rule_english import as_sentence
from reasoning_core.tasks.rules import english


def cases(table):
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


READ = """
Socrates is human. All humans are mortal. | Socrates is mortal. | True
Socrates is a human. Everything that is human is mortal. | Socrates is a mortal. | True
Socrates is a human being. Humans are mortals. | Socrates is mortal. | True
Plato is Greek. No Greek is Roman. | Plato is a Roman. | False
Ann is vegan. If a vegan is hungry then she likes Bob. Ann is hungry. | Ann likes Bob. | True
SOCRATES IS A MAN. ALL MEN ARE MORTAL. | socrates is mortal | True
Socrates Is A Man. All Men Are Mortal. | Socrates is mortal. | True
Sam is a policeman. Policemen are brave. | Sam is brave. | True
Jerry is a mouse. Mice are not geese. | Jerry is a goose. | False
Dolly is a sheep. Sheep eat leaves. | Dolly eats leaves. | True
Al is an octopus. Octopi are clever. Octopuses swim. | Al swims. | True
Tweety is a bird. Birds fly. | Tweety doesn't fly. | False
Tweety is a bird. Birds have wings. | Tweety has wings. | True
Ann is a spy. Spies rely on Bob. | Ann relies on Bob. | True
Zeus is a god. All humans are mortal. | Zeus is mortal. | Unknown
Bob is a cap. Capes are red. | Bob is red. | Unknown
Bob is orange. Oranges are sweet. | Bob is tall. | Unknown
Bob is orange. Bob is not an orange. | Bob is an orange. | False
The cat is red. The cat is a cat. Cats are big. | The cat is big. | True
Ann likes Tom. Tom is a cat. If someone likes a cat then they are kind. | Ann is kind. | True
Bob likes Ann and sleeps. | Bob sleeps. | True
"""
REFUSED = """
Bob is orange. Oranges are sweet. | Bob is sweet. | 'is an orange' means 'is orange'
Tom is cat. Cats are big. | Tom is big. | 'is a cat' means 'is cat'
Tom is a cat. Cats are mammal. | Tom is a mammal. | 'is a mammal' means 'is mammal'
Nemo is fish. Fish swim. | Nemo swims. | 'is a fish' means 'is fish'
Tom is a cat. Cats are not snowmen. | Tom is a snowman. | 'is a snowman' means 'is snowmen'
Al is a torpedo. Torpedoes are fast. | Al is fast. | torpedo
Al is a dot. Dots are stimuli. | Al is a stimulus. | 'is stimuli'
Al is a crisis. Crises are bad. | Al is bad. | crisis
Tom is warm-blooded. Everything that is warm blooded is alive. | Tom is alive. | 'is warm-blooded'
Bob is running. Everything that runs is fast. | Bob is fast. | 'runs' means 'is running'
Cats are red and sleep. Tom is a cat. | Tom sleeps. | 'sleeps' means 'is sleep'
Bob loves Ann. | Ann is loved by Bob. | 'is loved by' means 'loves'
Tom is seen by Rex. | Rex sees Tom. | 'sees' means 'is seen by'
Bob is looking at Ann. | Bob looks at Ann. | 'looks at' means 'is looking at'
Al is a cat. Every cat runs fast. | Al runs. | gives 'runs' alone
Bob is afraid of Ann. | Bob is afraid. | gives 'is afraid' alone
Zeus is immortal. | Zeus is mortal. | opposite of 'is mortal'
Bob is non-smoking. | Bob is not smoking. | opposite
The cat chases the dog. | Cat chases Dog. | whether 'Cat' is 'the cat'
Zoë is red. | Zoe is red. | whether 'Zoe' is 'Zoë'
Bob Smith is red. | Bob is red. | whether 'Bob Smith' is 'Bob'
The bald eagle is red. | The eagle is red. | 'the bald eagle' is 'the eagle'
Today Bob is red. | Bob is red. | 'Today Bob'
Bob likes apples. | Bob likes Apple. | 'Apple' is 'Apples'
The dog barks. Dogs are animals. | The dog is an animal. | 'the dog', which is read as a name
The red ball is big. | The red ball is red. | read as a name
The whale is a mammal. Moby is a whale. | Moby is a mammal. | 'the whale', which is read as a name
Man is mortal. Socrates is a man. | Socrates is mortal. | 'man', which is read as a name
Mice fear cats. Jerry is a mouse. Tom is a cat. | Jerry fears Tom. | 'cats', which is read as a name
Clark is Superman. Superman flies. | Clark flies. | 'superman', which is read as a name
Bob is red. If X is red then X is big. | Bob is big. | name or a variable
Bob likes Ann. If x likes y then y likes x. | Ann likes Bob. | name or a variable
Bob is red. If one is red then one is big. | Bob is big. | name or a variable
Tweety has wings and feathers. | Tweety has feathers. | 'feathers' is a verb or an object
Cats eat fish and meat. Tom is a cat. | Tom eats Meat. | 'meat' is a verb or an object
Red and blue cars are fast. Al is a car. Al is red. | Al is fast. | both properties or either
Al is a person. Bob is a tall person. People are mortal. | Bob is mortal. | makes someone a person
Tom is a big, red cat. Cats purr. | Tom purrs. | one name or several
Bob is very tall. | Bob is tall. | one name or several
Ann eats rice. | Ann is big. | more than one reading
Tom is big. People who are big are red. | Tom is red. | whether 'Tom' is a person
Tom is grey. Gray things are old. | Tom is old. | 'is gray' means 'is grey'
Tom is not big and red. | Tom is red. | what 'not' covers
Tom is a cat. Naturally, cats are red. | Tom is red. | 'Naturally,'
Tom is a cat. Cats still purr. | Tom purrs. | adverb 'still'
Tom is a cat. Every single cat is red. | Tom is red. | drop 'single'
Tom is a cat. Zero cats are red. | Tom is red. | not about all
Tom is a cat. Cats are kinds of mammals. | Tom is a mammal. | 'kinds of'
Tom is big. Big ones are red. | Tom is red. | 'ones'
Tom is big. If Tom is big then Ann is red and she is old. | Ann is old. | pronoun
Bob's red. | Bob is red. | write 'is' in full
Bob does not like himself. | Bob likes Bob. | 'himself'
Whoever sings dances. Bob sings. | Bob dances. | 'whoever'
Cats arent red. Tom is a cat. | Tom is red. | 'arent'
However, cats are red. Tom is a cat. | Tom is red. | 'however'
Suppose cats are red. Tom is a cat. | Tom is red. | 'suppose'
Birds happily sing. Al is a bird. | Al sings. | adverb 'happily'
If someone likes a cat then they feed it. Ann likes Tom. Tom is a cat. | Ann feeds Ann. | pronoun
If someone likes Bob then he helps him. Al likes Bob. | Al helps Bob. | pronoun
If someone owns a dog then it is happy. Ann owns Rex. Rex is a dog. | Ann is happy. | pronoun
If a man owns a dog then it barks. Al is a man. Al owns Rex. Rex is a dog. | Al barks. | pronoun
"""


@pytest.mark.parametrize(("context", "statement", "answer"), cases(READ))
def test_read_rightly(context, statement, answer):
    row = rc.from_rules(context, statement)
    assert row["answer"] == answer
    assert rc.check_trace(row, row["trace"]).sound


@pytest.mark.parametrize(("context", "statement", "cause"), cases(REFUSED))
def test_refused_with_the_cause(context, statement, cause):
    with pytest.raises(rc.InputError, match=cause):
        rc.from_rules(context, statement)


def test_a_stored_row_with_a_sentence_that_is_now_refused_is_still_graded():
    row = rc.from_rules("Bob likes Al. If Bob likes Al then Bob is red.", "Bob is red.")
    stored = json.loads(json.dumps(row).replace("Al", "Himself"))
    assert rc.score_answer("True", stored) == 1
    assert rc.check_trace(stored, stored["trace"]).sound


def test_the_generated_vocabulary_raises_no_doubt():
    facts = [Literal(word, "bob") for word in english.ADJECTIVES + english.NOUNS]
    facts += [Literal(verb, "bob", "anne") for verb in english.VERBS]
    facts += [Literal("likes", name, name) for name in english.NAMES]
    assert not Doubts([as_sentence(english.clause(fact)) for fact in facts]).about_wording()
