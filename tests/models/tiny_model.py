"""A small untrained chat model, for tests that need the real libraries and no download."""

TEMPLATE = (
    "{% for message in messages %}{{ message.role }}:\n{{ message.content }}<end>{% endfor %}"
    "{% if add_generation_prompt %}assistant:\n{% endif %}"
)


def save_tiny_model(folder, text, context=4096, template=TEMPLATE):
    import torch
    from tokenizers import ByteLevelBPETokenizer
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator([text], vocab_size=400, special_tokens=["<end>"], show_progress=False)
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, eos_token="<end>", chat_template=template)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=len(tokenizer), max_position_embeddings=context, eos_token_id=0, **sizes)
    torch.manual_seed(0)
    LlamaForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
