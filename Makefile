CARGO ?= cargo
CFLAGS ?= -O2
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

# What `make demo-embed` ranks: a file with a sentence on each line, against a query.
QUERY = How do I bake bread?
SENTENCES = examples-c/embed/sentences.txt

# What `make demo-generate` answers, with weights in f32, bf16, f16, q8_0 or q4_0.
PROMPT = Why is the sky blue?
STORAGE = q8_0
MAX_TOKENS = 1024

# What `make demo-word2vec` asks: words, and analogies A:B:C for "A is to B as C is to what?"
WORDS = dog coffee guitar rain doctor red happy walk \
	man:king:woman man:father:woman france:paris:italy good:better:bad walk:walked:swim \
	dog:dogs:mouse

# What `make test-cross` runs. `scripts/test-cross` describes each.
ROUTES = qemu64 sandybridge skylake icelake aarch64 aarch64-large windows macos

AARCH64 := aarch64-unknown-linux-gnu
TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
BUILT := $(TARGET_DIR)/release
RELEASE := $(abspath $(BUILT))
SIMD7 := $(TARGET_DIR)/simd7
LINT := $(TARGET_DIR)/lint
DEMO := $(TARGET_DIR)/demo
EXAMPLES := $(DEMO)/digits $(DEMO)/ffm $(DEMO)/word2vec
DIGITS := examples-c/data/digits.csv
COMMON := examples-c/common
EMBED := examples-c/embed
GENERATE := examples-c/generate
HEADERS := $(sort $(wildcard include/lanekit/*.h))
PROJECT_TEXT := README.md $(HEADERS) $(sort $(wildcard docs/*.md))
BUILD_EXAMPLE = $(CC) -std=c99 -Wall -Wextra $(CFLAGS) -Iinclude $(filter %.c,$^) -o $@ \
	$(LDFLAGS) -L"$(RELEASE)" -Wl,-rpath,"$(RELEASE)" -llanekit -lm

.PHONY: library simd7 install uninstall demo demo-embed demo-generate demo-word2vec test test-all \
	test-slow test-embed test-generate test-mlnet test-nuget test-python test-gensim test-simd7 \
	test-install test-cross test-asan fuzz lint headers nuget dist model-loops bench compare \
	sweep sweep-trainers clean
.DELETE_ON_ERROR:

# Programs look for the library under its SONAME, which cargo does not create.
library:
	$(CARGO) build --release --locked
	ln -sf liblanekit.so "$(RELEASE)/liblanekit.so.0"

# For binaries that were built against Simd 7. Its own folder keeps it away from `make install`.
simd7:
	$(CARGO) build --release --locked --no-default-features --features simd7-abi \
		--target-dir "$(SIMD7)"
	cp "$(SIMD7)/release/liblanekit.so" "$(SIMD7)/libSimd.so"
	cp "$(SIMD7)/release/liblanekit.a" "$(SIMD7)/libSimd.a"

install uninstall: export PREFIX := $(PREFIX)
install uninstall: export LIBDIR := $(LIBDIR)

install: $(BUILT)/liblanekit.so
	scripts/install "$(RELEASE)"

uninstall:
	scripts/install --remove

demo: $(EXAMPLES) $(DEMO)/digits.ffm $(DEMO)/project.txt
	@$(DEMO)/digits $(DIGITS)
	@EPOCHS=20 $(DEMO)/ffm $(DEMO)/digits.ffm $(DEMO)/digits.safetensors
	@$(DEMO)/word2vec -j 1 -e 20 $(DEMO)/project.txt \
		rows threads softmax null avx weights row:rows:column

# Trains on two English dictionaries, which it fetches if they are not installed.
demo-word2vec: $(DEMO)/word2vec $(DEMO)/dictionary.txt
	@$(DEMO)/word2vec -s -f binary -o $(DEMO)/dictionary.bin $(DEMO)/dictionary.txt $(WORDS)

# Fetches a model from Hugging Face. The query goes through the environment unexpanded, so that it
# may hold quotes and dollar signs.
demo-embed: override export QUERY := $(value QUERY)
demo-embed: $(DEMO)/embed $(DEMO)/minilm.weights
	@$(COMMON)/python $(EMBED)/prepare.py tokens --query="$$QUERY" \
		"$(SENTENCES)" $(DEMO)/embed.tokens
	@$(DEMO)/embed rank $(DEMO)/minilm.weights $(DEMO)/embed.tokens

# Likewise, with a language model and its prompt.
demo-generate: override export PROMPT := $(value PROMPT)
demo-generate: $(DEMO)/generate $(DEMO)/smollm2.weights
	@$(COMMON)/python $(GENERATE)/chat.py $^ --prompt="$$PROMPT" --storage="$(STORAGE)" \
		--max-tokens="$(MAX_TOKENS)"

# What depends on the optimiser is checked again on the release build.
test:
	$(CARGO) test --locked
	@mkdir -p $(DEMO)
	$(MAKE) --no-print-directory demo > $(DEMO)/report.txt
	awk -f tests/check-demo.awk $(DEMO)/report.txt
ifeq ($(shell uname -sm),Linux x86_64)
	scripts/check-footprint "$(RELEASE)/liblanekit.so"
	scripts/check-inlining "$(RELEASE)/liblanekit.so"
	scripts/check-spills "$(RELEASE)/liblanekit.so"
	@mkdir -p $(DEMO)/prefix
	ln -sfn "$(RELEASE)" $(DEMO)/prefix/lib && ln -sfn "$(CURDIR)/include" $(DEMO)/prefix/include
	LANEKIT_TEST_PREFIX="$(abspath $(DEMO)/prefix)" \
		scripts/test-only 'the_library small_stack limits namesakes valgrind' \
		$(CARGO) test --locked --test abi --test hosts --
endif

# Every check but `test-asan` and `fuzz`: those of .ci/run, and those of `test-slow`.
test-all:
	scripts/run-checks all

# What .ci/run leaves out: installing, ML.NET, the transformers, gensim's suites and the other CPUs.
test-slow:
	scripts/run-checks slow

# Apart from `test`, because it fetches models.
test-embed: $(DEMO)/embed $(DEMO)/minilm.weights
	$(COMMON)/python $(EMBED)/check.py $^

# Apart from `test`, because it fetches a model.
test-generate: $(DEMO)/generate $(DEMO)/decoder.so $(DEMO)/smollm2.weights
	$(COMMON)/python $(GENERATE)/check.py $^

# Apart from `test`, because it fetches Microsoft's ML.NET and the Adult census data.
test-mlnet: library
	bindings-csharp/MlNet/test "$(RELEASE)/liblanekit.so"

test-python:
	bindings-python/tests/run

# The suites that ship with gensim, with lanekit enabled.
test-gensim:
	bindings-python/tests/run -m gensim_suite

# The .NET package, with this machine's native library.
nuget: library
	rm -rf $(TARGET_DIR)/nuget
	scripts/dotnet pack bindings-csharp/Lanekit --artifacts-path $(TARGET_DIR)/dotnet \
		--output $(TARGET_DIR)/nuget -p:NativeLibrary="$(RELEASE)/liblanekit.so"

test-nuget: nuget
	bindings-csharp/test-package $(TARGET_DIR)/nuget

# Only names and signatures differ in that build, so an unoptimised one will do.
test-simd7:
	CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off \
		$(MAKE) --no-print-directory simd7 SIMD7="$(SIMD7)-test"
	tests/simd7/run "$(SIMD7)-test"

# Needs pkg-config and CMake.
test-install: test-nuget test-simd7
	tests/install/run

test-cross:
	scripts/test-cross $(ROUTES)

# The Rust tests that start no C program. The sanitizer is unstable, which RUSTC_BOOTSTRAP unlocks.
test-asan:
	RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Zsanitizer=address ASAN_OPTIONS=allocator_may_return_null=1 \
		$(CARGO) test --locked --target host-tuple --target-dir $(TARGET_DIR)/asan --no-fail-fast \
		--lib --test kernels --test process --test fuzzed

# Ten minutes for each target. ARGS="60 libffm" takes the seconds, and some of the targets.
fuzz:
	scripts/fuzz $(ARGS)

# Archives for x86-64 and aarch64 Linux, in $(TARGET_DIR)/dist.
dist:
	scripts/make-archives

# The hot loops of AVX-512 and NEON on models of CPUs. ARGS=tile also shows those loops' assembly.
model-loops: library
	scripts/apt-install llvm-19 gcc-aarch64-linux-gnu libc6-dev-arm64-cross
	scripts/cross cargo build --release --locked --target $(AARCH64)
	scripts/model-loops "$(RELEASE)/liblanekit.so" \
		"$(TARGET_DIR)/cross/$(AARCH64)/release/liblanekit.so" $(ARGS)

lint: $(LINT)/installed
	$(CARGO) fmt --all --check
	$(CARGO) fmt --manifest-path fuzz/Cargo.toml --check
	$(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	$(CARGO) clippy --locked -- -D warnings
	$(CARGO) clippy --locked --no-default-features -- -D warnings
	$(CARGO) clippy --locked --no-default-features --features simd7-abi -- -D warnings
	$(LINT)/bin/ruff check
	$(LINT)/bin/ruff format --check
	$(LINT)/bin/mypy

# Everything that follows from src/ffi/: the headers, the C# declarations and the tests' tables.
headers:
	UPDATE_HEADERS=1 $(CARGO) test --locked --test headers generated_files_match
	UPDATE_HEADERS=1 $(CARGO) test --locked --test abi the_headers_keep

bench:
	$(CARGO) bench --locked --bench kernels -- $(ARGS)

# Beside the peers. ARGS=--quick takes under five minutes, and ARGS=--help lists the options.
compare: library
	benches/compare/run $(ARGS)

# Random shapes and layouts beside the peers, in about five minutes. ARGS=--help lists the options.
sweep: library
	benches/compare/run sweep $(ARGS)

# Random options and shapes of data, beside each trainer's best case.
sweep-trainers: library
	benches/compare/run sweep-trainers $(ARGS)

clean:
	$(CARGO) clean

# A library that is up to date needs no cargo, which `sudo make install` might not find.
$(BUILT)/liblanekit.so: Cargo.toml Cargo.lock $(wildcard bindings-c/*) $(shell find src -name '*.rs')
	$(MAKE) --no-print-directory library

$(LINT)/installed: .ci/requirements.txt benches/compare/requirements.txt $(COMMON)/requirements.txt
	python3 -m venv $(LINT)
	$(LINT)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

$(EXAMPLES): $(DEMO)/%: examples-c/%.c examples-c/example.h $(HEADERS) | library
	@mkdir -p $(DEMO)
	$(BUILD_EXAMPLE)

$(DEMO)/word2vec: $(wildcard examples-c/word2vec-*.h)

$(DEMO)/embed: $(wildcard $(EMBED)/*.[ch] $(COMMON)/*.[ch]) $(HEADERS) | library
	@mkdir -p $(DEMO)
	$(BUILD_EXAMPLE)

$(DEMO)/minilm.weights: $(EMBED)/prepare.py
	@mkdir -p $(DEMO)
	$(COMMON)/python $< weights $@

$(DEMO)/generate: $(wildcard $(GENERATE)/*.[ch] $(COMMON)/*.[ch]) $(HEADERS) | library
	@mkdir -p $(DEMO)
	$(BUILD_EXAMPLE)

# The model without its command, for the check to call.
$(DEMO)/decoder.so: $(filter-out %/main.c,$(wildcard $(GENERATE)/*.[ch] $(COMMON)/*.[ch])) \
		$(HEADERS) | library
	@mkdir -p $(DEMO)
	$(BUILD_EXAMPLE) -shared -fPIC

$(DEMO)/smollm2.weights: $(GENERATE)/prepare.py $(GENERATE)/checkpoint.py
	@mkdir -p $(DEMO)
	$(COMMON)/python $< $@

$(DEMO)/digits.ffm: examples-c/digits-to-ffm.awk $(DIGITS)
	@mkdir -p $(DEMO)
	awk -f $^ > $@

$(DEMO)/dictionary.txt:
	@mkdir -p $(DEMO)
	benches/compare/dictionary_corpus.py $@

# The trainer takes words as they are, so case and punctuation go first. The text is cut to a
# fixed size: the longer it is, the more the first epoch learns, and the less the loss falls after.
# Each word that `demo` asks for must occur five times in what is left.
$(DEMO)/project.txt: $(PROJECT_TEXT)
	@mkdir -p $(DEMO)
	@cat $^ | LC_ALL=C tr 'A-Z' 'a-z' | LC_ALL=C tr -cs 'a-z\n' ' ' | \
		awk '(words += NF) <= 50000' > $@
