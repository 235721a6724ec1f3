"""The models that answer: llama.cpp in a worker process, or an OpenAI-compatible endpoint."""
