"""Documents of tokens as the pair of files that Megatron-LM and NeMo read, written by datatrove."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from reasoning_core.core.errors import needs_extra
from reasoning_core.core.outputs import Layout, claimed

with needs_extra("megatron"):
    from datatrove.io import DataFolder
    from datatrove.pipeline.tokens.megatron_tokenizer import MegatronTokenizedFile
    from fsspec.implementations.local import LocalFileSystem

PREFIX = "tokens"
_DRAFT = ".tokens-draft"
_DRAFTS = {f"{PREFIX}.{kind}": f"{_DRAFT}.{kind}" for kind in ("bin", "idx")}
LAYOUT = Layout("tokenize", lambda folder, name: False, results=list(_DRAFTS), reserved=list(_DRAFTS.values()))


@contextmanager
def megatron_writer(folder: Path, largest_id: int) -> Iterator[Callable[[Sequence[int]], None]]:
    """A function that adds one document. The files appear when the block succeeds."""
    with claimed(folder, LAYOUT) as output:
        # As a plain string, a path with `::` or `://` in it would be read as an address.
        place = DataFolder(str(folder.absolute()), LocalFileSystem())
        try:
            with closing(MegatronTokenizedFile(place, _DRAFT, token_size=2 if largest_id < 2**16 else 4)) as files:
                yield files.write
            output.move_in({name: folder / draft for name, draft in _DRAFTS.items()})
        finally:
            output.remove(_DRAFTS.values())
