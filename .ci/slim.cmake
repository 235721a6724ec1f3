# llama-cpp-python forces this option on. Without the common library it builds in half the time.
set(LLAMA_BUILD_COMMON OFF)
