"""How full, how fast and how flat in memory `rc.pack` is. It needs the `train` extra."""

import argparse
import gc
import warnings
from time import process_time

import psutil
from transformers import AutoTokenizer

import reasoning_core as rc
from reasoning_core.mixing.mix import Mix

SEED, LENGTH, BATCH = 2000, 2048, 1024
CASES = [
    ("pretrain", "all", 10_240),
    ("sft-l1", "reply", 2_048),
    ("sft", "reply", 2_048),
    ("pretrain-arithmetics-l0", "all", 20_480),
    ("sft-arithmetics-l0", "reply", 10_240),
]
CHEAP = ["pretrain-arithmetics-l0", "pretrain-count_elements-l0"]


def plainly(config, rows, tokenizer, seed=SEED):
    """The number of tokens from generating rows and tokenising them in batches, whatever their length."""
    mix, tokens = Mix(config, seed=seed, tokenizer=tokenizer), 0
    for start in range(0, rows, BATCH):
        batch = [mix.row(position) for position in range(start, start + BATCH)]
        if mix.view == "sft":
            texts = tokenizer.apply_chat_template([row["messages"] for row in batch], tokenize=False)
        else:
            texts = [row["text"] for row in batch]
        tokens += sum(map(len, tokenizer(texts, return_attention_mask=False, verbose=False)["input_ids"]))
    return tokens


def packed(config, rows, tokenizer, loss):
    return rc.pack(rc.mix(config, seed=SEED, tokenizer=tokenizer).take(rows), tokenizer, LENGTH, loss)


def timed(action):
    started = process_time()
    return action(), process_time() - started


def speed(config, loss, rows, tokenizer):
    """Each side has rows of its own, so that neither gains from the caches that the other has filled."""
    plainly(config, BATCH, tokenizer, SEED + 1)  # imports the tasks
    gc.collect()
    tokens, plain_seconds = timed(lambda: plainly(config, rows, tokenizer, SEED + 2))
    sizes, seconds = timed(lambda: [len(one["input_ids"]) for one in packed(config, rows, tokenizer, loss)])
    full, rate, plain_rate = sum(sizes) / LENGTH / len(sizes), sum(sizes) / seconds, tokens / plain_seconds
    print(f"| `{config}` | {loss} | {rows:,} | {full:.1%} | {rate:,.0f} | {rate / plain_rate:.0%} |", flush=True)


def memory(tokenizer):
    """The most MB that this process has held at a sequence, after 10,000 rows and after 100,000."""
    process, rows, most, marks = psutil.Process(), 0, 0, {}
    for sequence in packed(CHEAP, 100_000, tokenizer, "all"):
        rows += sequence["position_ids"].count(0)
        most = max(most, process.memory_info().rss / 2**20)
        marks[rows > 10_000] = most
    print(f"Memory: {marks[False]:.0f} MB after 10,000 rows, {marks[True] / marks[False]:.2f}x after 100,000.\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    tokenizer = AutoTokenizer.from_pretrained(parser.parse_args().tokenizer)
    warnings.filterwarnings("ignore", "the limit of")
    memory(tokenizer)
    print("| config | loss | rows | full | tokens/s | against generating and tokenising |\n|---|---|" + "--:|" * 4)
    for case in CASES:
        speed(*case, tokenizer)


if __name__ == "__main__":
    main()
