"""Similarity of meaning, from a small sentence-embedding model. Needs the `[semantic]` extra."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cchealth.quality.similarity import MAX_NEIGHBOURS

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MODEL = "Xenova/all-MiniLM-L6-v2"
_TEXTS_PER_BATCH = 16
_ROWS_PER_BLOCK = 512


class SemanticUnavailableError(Exception):
    """The extra or the model is missing. The message says which."""


def semantic_pairs(texts: Sequence[str], threshold: float) -> list[tuple[int, int, float]]:
    """(earlier, later, cosine), pairing each text with at most `MAX_NEIGHBOURS` earlier ones.

    The first call downloads the model into the Hugging Face cache. The texts never leave the machine.
    """
    # The model knows English only: to it, all texts in another script look alike.
    positions = [i for i, text in enumerate(texts) if len(text.encode("ascii", "ignore")) > 0.9 * len(text)]
    if len(positions) < 2:
        return []
    try:
        vectors = _embed([texts[i].encode("utf-8", "ignore").decode("utf-8") for i in positions])
    except ImportError as error:
        raise SemanticUnavailableError(
            f"{error.name} is not installed (pip install 'cchealth[semantic]')"
        ) from error
    except Exception as error:  # The three libraries share no base class; their messages may hold proxy URLs.
        raise SemanticUnavailableError(
            f"{MODEL} could not be downloaded or loaded ({type(error).__name__})"
        ) from error
    pairs: list[tuple[int, int, float]] = []
    for start in range(0, len(positions), _ROWS_PER_BLOCK):
        end = start + _ROWS_PER_BLOCK
        for later, row in enumerate(vectors[start:end] @ vectors[:end].T, start):
            close = (row[:later] >= threshold).nonzero()[0]
            closest = close[(-row[close]).argsort(kind="stable")[:MAX_NEIGHBOURS]]
            pairs += [(positions[earlier], positions[later], float(row[earlier])) for earlier in closest]
    return pairs


def _model_file(name: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(MODEL, name)
    return cached if isinstance(cached, str) else hf_hub_download(MODEL, name)


def _embed(texts: Sequence[str]) -> NDArray[np.float32]:
    """One unit vector a text: the mean of its tokens' vectors, as the model was trained."""
    import numpy as np
    import onnxruntime
    from tokenizers import Padding, Tokenizer

    onnxruntime.disable_telemetry_events()
    tokenizer = Tokenizer.from_file(_model_file("tokenizer.json")).compile()
    session = onnxruntime.InferenceSession(_model_file("onnx/model.onnx"), providers=["CPUExecutionProvider"])
    by_length = sorted(range(len(texts)), key=lambda position: len(texts[position]))  # Less padding.
    batches = []
    for start in range(0, len(texts), _TEXTS_PER_BATCH):
        batch = [texts[position] for position in by_length[start : start + _TEXTS_PER_BATCH]]
        encoded = tokenizer.encode_batch(batch, padding=Padding())
        ids = np.array([encoding.ids for encoding in encoded], dtype=np.int64)
        mask = np.array([encoding.attention_mask for encoding in encoded], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        batches.append((session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1))
    sums = np.concatenate(batches)[np.argsort(by_length)]
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), dtype=np.float32)
