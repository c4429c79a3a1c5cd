"""Make the tokenizer and the model that a run starts from. This module needs the `train` extra."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import tokenizers
import torch
import transformers

from reasoning_core.core.errors import InputError
from reasoning_core.evaluation.study.recipe import HEAD_WIDTH, Recipe, expanded
from reasoning_core.evaluation.study.sources import as_text, documents
from reasoning_core.models.local import load_pretrained

END = "<|endoftext|>"
TOKENIZER_SAMPLE = 200_000_000


def device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def load_tokenizer(name: str) -> Any:
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"cannot load the tokenizer of {name!r}: {cause}") from None
    if tokenizer.eos_token_id is None:
        raise InputError(f"the tokenizer of {name!r} has no token that ends a text")
    # Documents longer than the context are cut into sequences, and need no warning.
    tokenizer.model_max_length = 10**30
    return tokenizer


def make_tokenizer(recipe: Recipe) -> Any:
    """The recipe's tokenizer, or a byte-level BPE learnt from the natural training text alone."""
    if name := recipe.model.tokenizer or recipe.model.start_from:
        return load_tokenizer(expanded(name))

    def sample() -> Iterator[str]:
        left = min(TOKENIZER_SAMPLE, 3 * recipe.corpus.tokens)
        for text in map(as_text, islice(source, recipe.corpus.validation_documents, None)):
            yield text
            if (left := left - len(text)) <= 0:
                return

    source, learnt = documents(recipe.corpus), tokenizers.Tokenizer(tokenizers.models.BPE())
    learnt.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    learnt.decoder = tokenizers.decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=recipe.model.vocabulary,
        special_tokens=[END],
        initial_alphabet=tokenizers.pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    learnt.train_from_iterator(list(sample()), trainer)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=learnt, eos_token=END)


def make_model(recipe: Recipe, tokenizer: Any, seed: int) -> Any:
    """Runs of one seed start from the same weights, whatever their arm."""
    torch.manual_seed(seed)
    network = recipe.model
    if network.start_from:
        model = load_pretrained(expanded(network.start_from))[0].float()
        if len(tokenizer) > model.get_input_embeddings().num_embeddings:
            raise InputError(f"the tokenizer has more tokens than {network.start_from!r}")
        if recipe.training.context > getattr(model.config, "max_position_embeddings", recipe.training.context):
            raise InputError(f"{network.start_from!r} takes a context of {model.config.max_position_embeddings} tokens")
        return model.to(device())
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=network.width,
        intermediate_size=3 * network.width,
        num_hidden_layers=network.layers,
        num_attention_heads=network.width // HEAD_WIDTH,
        max_position_embeddings=recipe.training.context,
        tie_word_embeddings=True,
        bos_token_id=None,
        eos_token_id=tokenizer.eos_token_id,
    )
    return transformers.LlamaForCausalLM(config).to(device())
