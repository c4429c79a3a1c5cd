import pytest
from hypothesis import given
from hypothesis import strategies as st

from reasoning_core.oracle.format import FIELDS, Malformed, Step, read_reply

STEP = Step("Is Max red?", ("Max is a cat.", "Max is old."), "Cats are red.", "They fit.", "enough", "Max is red.")
TEXT = str(STEP)
TAGGED = (
    "<QUERY>Is Max red?</QUERY><FACTS>\n- Max is a cat.\n- Max is old.\n</FACTS><RULE>Cats are red.</RULE>\n"
    "<REVISION>They fit.</REVISION><REVISION_RESULT>enough</REVISION_RESULT>"
    "<REASONING_RESULT>Max is red.</REASONING_RESULT>"
)


def relabelled(label):
    text = f"\n{TEXT}"
    for field in FIELDS:
        text = text.replace(f"\n{field.capitalize()}:", f"\n{label(field)}")
    return text


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TAGGED,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\n\n"),
        f"Sure, here it is.\n\n### Step 1\n{TEXT}\n\nThat settles it.",
        f"Step 1: {TEXT}",
        f"```text\n{TEXT}\n```",
        f"<think>\n{TEXT}\n</think>",
        TEXT.replace("\n- Max is a cat.\n- Max is old.", ' ["Max is a cat.", "Max is old."]'),
        TEXT.replace("Facts:\n-", "Fact:").replace("\n-", "\nFact:"),
        TEXT.replace("Cats are red", "Cats are\n  red"),
        relabelled(lambda field: f"**{field.title()}:**"),
        relabelled(lambda field: f"- **{field}**:"),
        relabelled(lambda field: f"{field.upper().replace(' ', '_')} :"),
        relabelled(lambda field: f"## {field}\n"),
        relabelled(lambda field: f"{FIELDS.index(field) + 1}. {field}:"),
    ],
)
def test_a_step_is_read_however_it_is_dressed(text):
    assert read_reply(f"{text}\n\nAnswer: yes") == ([STEP], True)


@pytest.mark.parametrize("field", FIELDS)
def test_the_field_at_fault_is_named(field):
    lines = TEXT.replace("\n- ", " ").split("\n")
    place = FIELDS.index(field)
    for replacement, fault in (([], "is missing"), ([f"{field}:"], "is empty")):
        broken = "\n".join(lines[:place] + replacement + lines[place + 1 :])
        first, second, third = read_reply(f"{TEXT}\n\n{broken}\n\n{TEXT}").parts
        assert (first, third) == (STEP, STEP)
        assert (second.field, second.fault) == (field, fault)


def test_an_answer_that_a_field_mentions_does_not_end_the_steps():
    step = Step("What the answer is", (), "none", "The answer: not yet", "enough", "Max is red.")
    assert read_reply(str(step)) == ([step], False)


def test_prose_is_read_line_by_line():
    reply = "Facts: Max is a cat.\nRule: Cats are red.\n\nSo Max is red.\nSo the final answer is yes"
    assert read_reply(reply).parts == ["Facts: Max is a cat.", "Rule: Cats are red.", "So Max is red."]
    for ending in (". So the answer is yes", ", so the answer is yes", ". Answer: yes"):
        assert [line.rstrip(".") for line in read_reply(f"Max is red{ending}").parts] == ["Max is red"]
    assert isinstance(read_reply("It is red.", fields_only=True).parts[0], Malformed)


PIECES = [*(f"\n{field}:" for field in FIELDS), "<rule>", "</facts>", "Answer:", "\n", "x", " ", "- ", "[", "**"]


@given(st.lists(st.sampled_from([*PIECES, TEXT]), max_size=30).map("".join))
def test_junk_before_a_step_does_not_harm_it(junk):
    assert read_reply(f"{junk}\n\n{TEXT}\n\n{TEXT}\n\nAnswer: yes").parts[-1] == STEP
