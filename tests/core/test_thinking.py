"""Thinking is never the answer, in any model's markers."""

import re
from importlib.util import find_spec
from pathlib import Path

import pytest

import reasoning_core as rc
from reasoning_core.core.completions import reply_text
from reasoning_core.core.thinking import MARKERS, split_thinking

SEVEN = {"task": "arithmetics", "answer": "7", "instance": '{"expression":"3 + 4"}'}

# An opening, what stands between thinking and answer, and an ending: as vLLM's reasoning parsers read them.
FORMATS = [
    ("<think>", "</think>", "<|im_end|>"),
    ("<THINKING>", "</Thinking>", "<｜end▁of▁sentence｜>"),
    ("<think:6124c78e>", "</think:6124c78e>", ""),
    ("<think>", "\n</think>\n<answer>\n", "\n</answer>"),
    ("<think>", "</think>\n<response>\n", "\n</response>\n</s>"),
    ("<think>", "</think><answer>It is <|begin_of_box|>", "<|end_of_box|>.</answer><|user|>"),
    ("[THINK]", "[/THINK]", "</s>"),
    ("<seed:think>", "</seed:think>", "<seed:eos>"),
    ("<mm:think>", "</mm:think>", ""),
    ("<ifm|think_fast>", "</ifm|think_fast>", ""),
    ("<|channel>thought\n", "<channel|>", "<turn|><eos>"),
    ("<|plamo:begin_think:plamo|>", "<|plamo:end_think:plamo|>", "<|plamo:tag|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_TEXT|>", "<|END_TEXT|><|END_OF_TURN_TOKEN|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>", "<|return|>"),
    ("analysis", "assistantfinal", ""),
    (" to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>", "<|eot|>"),
    (" to=self", "assistant to=user", ""),
    ("<|content_thinking|>", "<|end_message|><|message_model|><|content_text|>", "<|end_message|>"),
    (
        "<|open|>think<|sep|>",
        "<|close|>think<|sep|><|open|>response<|sep|>",
        "<|close|>response<|sep|><|close|>message<|sep|>",
    ),
]


@pytest.mark.parametrize(("opening", "between", "ending"), FORMATS)
def test_only_what_follows_the_thinking_is_graded(opening, between, ending):
    for start in (opening, ""):
        assert rc.grade(rf"{start}So \boxed{{3}}.{between}7{ending}", SEVEN).correct
        assert rc.grade(rf"{start}So \boxed{{7}}.{between}3{ending}", SEVEN).reason == "wrong"
    assert rc.grade(rf"{opening}So \boxed{{7}}", SEVEN).reason == "no_answer"
    assert rc.check_trace(SEVEN, f"{opening}3 + 4 = 7{between}7{ending}").sound
    assert rc.check_trace(SEVEN, reply_text(f"{opening}3 + 4 = 7{between}7{ending}", thinking_opened=True)).sound


def test_every_marker_in_the_table_works():
    for family in MARKERS.values():
        assert all(split_thinking(f"{marker}A") == ("A", "") for marker in family.opens)
        assert all(split_thinking(f"A{marker}B") == ("A", "B") for marker in family.closes)
        assert all(split_thinking(f"A{marker}") == ("", "A") for marker in family.framing)


def test_spoken_markers_count_only_as_a_pair():
    assert not rc.score_answer(r"Here is my thought process: \boxed{7} Here is my response: 3", SEVEN)
    assert rc.score_answer("Here's my thought process: add them.\nAnswer: 7", SEVEN)


@pytest.mark.parametrize("text", ["analysis of x", "analysis: 7", "[think]", "a, <eos>", "<s>a</s> b"])
def test_text_that_only_resembles_a_marker_is_kept(text):
    assert split_thinking(text) == ("", text)


@pytest.mark.slow
def test_the_table_covers_the_chat_templates_of_trl():
    if not (trl := find_spec("trl")):
        pytest.skip("TRL is not installed")
    from transformers.utils.chat_template_utils import render_jinja_template

    def rendered(template, turns, **options):
        options |= {"eos_token": "</s>", "bos_token": "", "enable_thinking": True}
        return render_jinja_template([turns], chat_template=template, **options)[0][0]

    question = {"role": "user", "content": "QUESTION"}
    reply = {"role": "assistant", "content": "REPLY"} | dict.fromkeys(["reasoning_content", "thinking"], "THOUGHT")
    paths = [path for path in Path(trl.origin).parent.glob("chat_templates/*.jinja") if "training" not in path.name]
    if not paths:
        pytest.skip("this version of TRL ships no chat templates")
    with_thinking = 0
    # Templates for images take no plain text.
    for path in [path for path in paths if not re.match("llava|idefics|smolvlm", path.name)]:
        template = path.read_text(encoding="utf-8")
        turn = rendered(template, [question, reply]).rpartition("QUESTION")[2]
        # One template always opens the next turn.
        turn = turn.removesuffix("<|start_header_id|>assistant<|end_header_id|>\n\n")
        thinking, visible = split_thinking(turn[turn.index("THOUGHT" if "THOUGHT" in turn else "REPLY") :])
        assert visible.strip() == "REPLY", path.name
        if "THOUGHT" in turn:
            with_thinking += 1
            assert thinking.strip() == "THOUGHT", path.name
            assert split_thinking(turn.partition("THOUGHT")[0] + "THOUGHT").visible == "", path.name
    assert with_thinking
