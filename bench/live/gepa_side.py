"""Runs GEPA with its defaults. Reads the job as JSON on standard input, and prints the best skill body as JSON."""

import json
import sys
import urllib.request

import gepa
from gepa.adapters.default_adapter.default_adapter import EvaluationResult

job = json.load(sys.stdin)
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
calls = 0


def complete(messages, max_tokens):
    global calls
    calls += 1
    body = {"model": job["model"], "messages": messages, "temperature": 0, "max_tokens": max_tokens}
    with direct.open(job["url"] + "/chat/completions", json.dumps(body).encode()) as response:
        return json.load(response)["choices"][0]["message"]["content"] or ""


def answer(messages):
    """The candidate is the skill's body, inside the prompt that Ratchet's agent has."""
    system, user = messages
    return complete([{"role": "system", "content": job["opening"] + system["content"]}, user], job["answerTokens"])


def reflect(prompt):
    return complete([{"role": "user", "content": prompt}], job["improverTokens"])


def grade(row, response):
    if response.strip() == row["answer"]:
        return EvaluationResult(1.0, "The answer is correct.")
    return EvaluationResult(0.0, f'The answer should be exactly "{row["answer"]}", but is "{response.strip()}".')


class Log:
    def log(self, message):
        if "valset" in message and "score" in message:
            print(f"GEPA, {calls} calls: {message[:100]}", file=sys.stderr, flush=True)


def rows(split):
    return [{"input": row["input"], "answer": row["label"], "additional_context": {}} for row in job[split]]


result = gepa.optimize(
    seed_candidate={"body": job["body"]},
    trainset=rows("regression"),
    valset=rows("heldout"),
    task_lm=answer,
    evaluator=grade,
    reflection_lm=reflect,
    # It may finish the round that it is in.
    stop_callbacks=lambda state: calls >= job["calls"],
    cache_evaluation=True,
    logger=Log(),
    seed=job["seed"],
)
print(json.dumps(result.best_candidate["body"]))
