"""A causal language model run in this process by transformers."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

from reasoning_core.core.errors import InputError, needs_extra
from reasoning_core.models.messages import Failure, Likelihood, Message, Reply, Request

# Sampling draws from torch's one global generator.
_SAMPLING = Lock()


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        with needs_extra("train"):
            yield
    except InputError:
        raise
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"cannot load the model {name!r} (a server's model needs --base-url): {cause}") from None


def _load_tokenizer(name: str) -> Any:
    with _loading(name):
        from transformers import AutoTokenizer

        return AutoTokenizer.from_pretrained(name, trust_remote_code=False)


def load_pretrained(name: str) -> tuple[Any, Any]:
    """The model and the tokenizer in a folder or under a Hub id. No code of the model's own is run."""
    with _loading(name):
        import torch
        from transformers import AutoModelForCausalLM

        tokenizer = _load_tokenizer(name)
        dtype = "auto" if torch.cuda.is_available() else torch.float32
        return AutoModelForCausalLM.from_pretrained(name, dtype=dtype, trust_remote_code=False), tokenizer


def continuation_likelihood(model: Any, tokenizer: Any, before: str, text: str, templated: bool = False) -> Likelihood:
    """The likelihood of `text` after `before`. They are tokenised as one, and a token across the seam is scored."""
    import torch

    context, whole = (tokenizer(part, add_special_tokens=not templated).input_ids for part in (before, before + text))
    start = max(1, next((n for n, (a, b) in enumerate(zip(context, whole, strict=False)) if a != b), len(context)))
    if start >= len(whole):
        return Likelihood(0.0, 0)
    ids = torch.tensor([whole], device=model.device)
    with torch.inference_mode():
        logits = model(ids, logits_to_keep=len(whole) - start + 1).logits[0, start - len(whole) - 1 : -1]
        nll = torch.nn.functional.cross_entropy(logits.float(), ids[0, start:], reduction="sum")
    return Likelihood(float(nll), len(whole) - start)


class LocalBackend:
    """The weights are loaded at the first request that the cache cannot answer, on a GPU if there is one."""

    concurrency = 1

    def __init__(self, name: str) -> None:
        self._name = name
        # A folder that was trained anew is another model.
        files = sorted(Path(name).glob("*.safetensors")) + sorted(Path(name).glob("*.bin"))
        self.identity = " ".join([name, *(f"{file.stat().st_size}:{file.stat().st_mtime_ns}" for file in files)])

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        model, tokenizer = load_pretrained(self._name)
        import torch

        return model.to("cuda" if torch.cuda.is_available() else "cpu").eval(), tokenizer

    @cached_property
    def has_chat_template(self) -> bool:
        return bool(_load_tokenizer(self._name).chat_template)

    def close(self) -> None:
        self.__dict__.pop("_loaded", None)

    def _prompt(self, messages: list[Message]) -> tuple[str, bool]:
        """The text that a reply continues, and whether a chat template made it."""
        _, tokenizer = self._loaded
        if tokenizer.chat_template:
            return tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True), True
        return "".join(f"{message['content']}\n\n" for message in messages), False

    def _room_after(self, tokens: int) -> int:
        config = self._loaded[0].config.get_text_config()
        return int(getattr(config, "max_position_embeddings", None) or 10**9) - tokens

    def complete(self, request: Request) -> Reply | Failure:
        model, tokenizer = self._loaded
        import torch

        # A last turn of the assistant's is the opening of the reply.
        cue = request.messages[-1]["content"] if request.messages[-1]["role"] == "assistant" else ""
        prompt, templated = self._prompt(request.messages[:-1] if cue else request.messages)
        prompt += cue
        ids = tokenizer(prompt, add_special_tokens=not templated, return_tensors="pt").input_ids.to(model.device)
        length = ids.shape[1]
        if (limit := min(request.max_tokens, self._room_after(length))) < 1:
            return Failure("rejected", f"the prompt's {length} tokens fill the model's context")
        stated = model.generation_config.eos_token_id
        ends = [
            end
            for end in [tokenizer.eos_token_id, *(stated if isinstance(stated, list) else [stated])]
            if end is not None
        ]
        settings: dict[str, Any] = {"max_new_tokens": limit, "do_sample": request.temperature > 0}
        if ends:
            settings |= {"eos_token_id": ends, "pad_token_id": ends[0]}
        if request.temperature > 0:
            settings["temperature"] = request.temperature
        if request.stop:
            settings |= {"stop_strings": list(request.stop), "tokenizer": tokenizer}
        with _SAMPLING, torch.inference_mode(), torch.random.fork_rng():
            torch.manual_seed(request.seed)
            new = model.generate(ids, attention_mask=torch.ones_like(ids), **settings)[0, length:].tolist()
        ended = new[-1] in ends
        # Special tokens stay, as some models mark their thinking with them.
        text = tokenizer.decode(new[:-1] if ended else new)
        stops = [text.index(stop) for stop in request.stop if stop in text]
        opened = "<think>\n" if prompt.rstrip().endswith("<think>") else cue
        reason = "stop" if ended or stops else "length"
        return Reply(opened + text[: min(stops, default=None)], "", reason, length, len(new))

    def likelihood(self, messages: list[Message], answer: str, lead_in: str = "") -> Likelihood | Failure:
        model, tokenizer = self._loaded
        prompt, templated = self._prompt(messages)
        length = len(tokenizer(prompt + lead_in + answer, add_special_tokens=not templated).input_ids)
        if self._room_after(length) < 0:
            return Failure("rejected", f"the {length} tokens do not fit the model's context")
        return continuation_likelihood(model, tokenizer, prompt + lead_in, answer, templated)
