"""Any other causal or encoder-decoder model, run through transformers with no cache."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from gumption.errors import GumptionError
from gumption.lm.checkpoint import Checkpoint, Tensors
from gumption.lm.tree import GAP, Node

# A prompt, and what has been generated after it.
Text = tuple[tuple[int, ...], tuple[int, ...]]


class GenericModel:
    def __init__(self, checkpoint: Checkpoint, device: torch.device) -> None:
        import transformers

        Tensors(checkpoint.base, "model*.safetensors", ())  # for its clear errors
        self.encodes = bool(checkpoint.config.get("is_encoder_decoder"))
        auto = transformers.AutoModelForSeq2SeqLM if self.encodes else transformers.AutoModelForCausalLM
        try:
            model: Any = auto.from_pretrained(
                checkpoint.base, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
            )
        except ValueError as error:
            reason = str(error).partition("\n")[0]
            raise GumptionError(
                f"{checkpoint.base} is not a causal or encoder-decoder model: {reason}"
            ) from None
        if checkpoint.adapter:
            from peft import PeftModel

            Tensors(checkpoint.adapter, "adapter_model.safetensors", ())
            model = PeftModel.from_pretrained(model, checkpoint.adapter).merge_and_unload()
        self.model, self.device = model.to(device).eval(), device
        starts = (model.generation_config.decoder_start_token_id, model.generation_config.forced_bos_token_id)
        self._start = tuple(token for token in starts if token is not None)

    def run(self, texts: Sequence[Text], choose: Callable[[Tensor], Tensor]) -> Tensor:
        """Logits for the rows that `choose` picks from the output layer's input, [texts, steps, hidden].

        Step 0 of a text predicts the first token after its prompt.
        """
        if self.encodes:
            prompts = {
                prompt: number for number, prompt in enumerate(dict.fromkeys(text[0] for text in texts))
            }
            ids, mask = self._pad(list(prompts))
            rows = [prompts[prompt] for prompt, _ in texts]
            encoded = self.model.get_encoder()(input_ids=ids, attention_mask=mask)[0][rows]
            decoder_ids = self._pad([self._start + generated for _, generated in texts])[0]
            inputs = {
                "encoder_outputs": (encoded,),
                "attention_mask": mask[rows],
                "decoder_input_ids": decoder_ids,
            }
            firsts = [len(self._start) - 1] * len(texts)
        else:
            ids, mask = self._pad([prompt + generated for prompt, generated in texts])
            inputs = {"input_ids": ids, "attention_mask": mask}
            firsts = [sum(token != GAP for token in prompt) - 1 for prompt, _ in texts]
        steps = torch.tensor(firsts)[:, None] + torch.arange(1 + max(len(text[1]) for text in texts))

        def select(module: torch.nn.Module, arguments: tuple[Tensor]) -> tuple[Tensor]:
            states = arguments[0]
            return (
                choose(states[torch.arange(len(texts))[:, None], steps.clamp_max(states.shape[1] - 1)])[None],
            )

        # A hook, so that whatever a family does before and after its output layer still happens.
        with self.model.get_output_embeddings().register_forward_pre_hook(select):
            logits: Tensor = self.model(**inputs, use_cache=False).logits[0]
        return logits

    def _pad(self, sequences: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        rows = [torch.tensor([token for token in sequence if token != GAP]) for sequence in sequences]
        ids = pad_sequence(rows, batch_first=True, padding_value=GAP).to(self.device)
        return ids.clamp_min(0), (ids != GAP).long()


class GenericRunner:
    def __init__(self, model: GenericModel) -> None:
        self._model = model

    def states(self, nodes: Sequence[Node]) -> Tensor:
        # A node whose child is wanted too is read from the child's pass.
        passes: list[Text] = []
        places: dict[Node, tuple[int, int]] = {}
        for node in sorted(nodes, key=lambda node: -node.position):
            if node not in places:
                lineage = node.lineage()
                size = next(index for index, step in enumerate(lineage, 1) if step.ends_prompt)
                tokens = tuple(step.token for step in lineage)
                places |= {step: (len(passes), index) for index, step in enumerate(lineage[size - 1 :])}
                passes.append((tokens[:size], tokens[size:]))
        found: list[Tensor] = []

        def keep(states: Tensor) -> Tensor:
            found.append(states[tuple(zip(*(places[node] for node in nodes), strict=True))])
            return states[0, :1]

        self._model.run(passes, keep)
        return found[0]

    def logits(self, states: Tensor) -> Tensor:
        return self._model.run([((0,), ())], lambda _: states)

    def release(self, nodes: Sequence[Node]) -> None:
        """Nothing is kept between passes."""
