import runpy

import torch
from datasets import Dataset
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast
from trl import GRPOConfig, GRPOTrainer

from triplecheck.trl import ProofReward


def test_the_example_pays_only_for_a_faithful_graph(examples):
    assert runpy.run_path(str(examples / "reward.py"))["rewards"] == [1.0, 0.0, 0.2, 0.0, 0.0, 0.0]


def test_a_conversation_is_paid_by_its_last_message(talks):
    chat = [{"role": "assistant", "content": talks.faithful}]
    assert ProofReward()([chat, chat], problem=[talks.problem] * 2, answer=["2", "1"]) == [1.0, 0.0]


def test_grpo_learns_to_prefer_the_proof(talks, tmp_path):
    # The model is tiny and random. Each of its tokens is a whole reply.
    words = ["<end>", "<unknown>", talks.faithful, talks.asserted]
    vocabulary = Tokenizer(WordLevel({word: at for at, word in enumerate(words)}, unk_token="<unknown>"))
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=vocabulary, eos_token="<end>", pad_token="<end>")
    torch.manual_seed(0)
    model = GPT2LMHeadModel(GPT2Config(vocab_size=4, n_embd=8, n_layer=1, n_head=1, bos_token_id=0, eos_token_id=0))

    def chance_of_a_proof():
        return model.eval()(torch.tensor([[1]])).logits[0, -1].softmax(0)[2].item()

    before = chance_of_a_proof()
    settings = GRPOConfig(
        str(tmp_path),
        max_steps=3,
        learning_rate=0.05,
        per_device_train_batch_size=8,
        num_generations=8,
        max_completion_length=1,
        logging_steps=1,
        use_cpu=True,
        bf16=False,
        report_to=[],
        save_strategy="no",
    )
    rows = Dataset.from_list([{"prompt": "Write it.", "problem": talks.problem, "answer": "2"}] * 3)
    trainer = GRPOTrainer(model, ProofReward(), settings, rows, processing_class=tokenizer)
    trainer.train()
    assert 0 < trainer.state.log_history[0]["rewards/proof_reward/mean"] < 1
    assert chance_of_a_proof() > before
