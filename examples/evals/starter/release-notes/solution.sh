cat > CHANGELOG.md <<'END'
## 3.0.0

- **Breaking:** `--legacy` is gone. Use `--format=v1` instead.
- The `list` command takes `--json`.
- Empty files no longer cause a crash.
END
