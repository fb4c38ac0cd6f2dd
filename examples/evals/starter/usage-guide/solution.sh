cat > README.md <<'END'
# prune

Deletes the `.log` files of one folder that have not changed for 30 days, and prints their names. It does not look into
subfolders. It deletes for good and does not ask, so try `--dry-run` first:

    node prune.mjs --dry-run --days 7 logs

The folder is the current one by default. `--days N` sets the age, and `--dry-run` only prints.
END
