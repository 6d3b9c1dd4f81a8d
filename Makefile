# Each target installs the system packages that it needs. `make SETUP=: TARGET` leaves that to you.
SETUP ?= dist/setup.sh
STACK := examples/profiler-stack

# With ROCPACK=FILE the demo uses that binary, and builds none.
ROCPACK :=
# Narrows `test`, `test-fresh` and `gallery` to the tests whose names contain one of these words.
TESTS :=

.PHONY: demo demo-fresh test test-slow test-fresh gallery lint docs lint-workflow bench dist

demo: ## Build rocpack, and release the example stack into out/
	$(SETUP) demo
	$(if $(ROCPACK),,cargo build --release --locked)
	$(or $(ROCPACK),target/release/rocpack) release $(STACK)/rocpack.toml --gpu-targets "$$($(STACK)/usable-gpu-targets.sh)"

demo-fresh: ## The demo as on a new machine, with the binary that the tests use
	$(SETUP) fresh
	cargo test --workspace --locked --no-run
	dist/fresh.sh --with target/debug/rocpack make demo ROCPACK=rocpack

test: ## Every test but the slow ones, and the quick part of the gallery
	$(SETUP) test
	cargo test --workspace --locked -- --skip slow_ $(TESTS)

test-slow: ## Files of several GiB (35 GB of free disk), and other tests that take minutes
	$(SETUP) test-slow
	cargo test --workspace --locked slow_ -- --test-threads 1

test-fresh: ## `make demo` and `make test` as on a new machine, which has only Rust and make
	$(SETUP) fresh
	dist/fresh.sh make demo test TESTS='$(TESTS)'

gallery: ## Release other people's projects from Debian's sources, with their own CPack as the judge
	$(SETUP) gallery
	cargo test --workspace --locked --test suite -- --include-ignored $(or $(TESTS),gallery::)

lint:
	$(SETUP) lint
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
	mypy --strict --cache-dir target/mypy verifier/scripts/wheel.py
	git ls-files -z '*.js' | xargs -0 tsc --allowJs --checkJs --noEmit --strict --skipLibCheck --target es2022 --lib es2022,dom,dom.iterable

docs: ## Rewrite the parts of the manual that are generated from the code
	UPDATE_DOCS=1 cargo test --workspace --locked --test suite _is_generated

lint-workflow: ## Check the example GitHub workflow; needs actionlint, which conda-forge has
	actionlint examples/ci/release.yml

bench: ## rocpack beside its peers; BENCH names the suites to run
	$(SETUP) bench
	cargo build --release --locked
	dist/bench.sh $(BENCH)

dist: ## rocpack's own DEB, RPM and tarball, in target/dist
	$(SETUP) dist
	dist/package.sh
