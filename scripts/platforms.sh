# Sourced. Where BCCT installs with no compiler: each of these Pythons on each of these platforms.

pythons="3.14 3.13 3.12 3.11"
oldest_glibc=2_28
oldest_macos=12.0
platforms="x86_64-manylinux_$oldest_glibc aarch64-manylinux_$oldest_glibc"
platforms="$platforms x86_64-apple-darwin aarch64-apple-darwin"
