sed -i '/not implemented/,$d' retry.mjs
cat >> retry.mjs <<'END'
  for (let tried = 1; ; tried++) {
    try {
      return await work();
    } catch (error) {
      if (error.permanent || tried >= tries) throw error;
      await sleep(Math.max(Math.min(100 * 2 ** (tried - 1), 1000), error.retryAfterMs ?? 0));
    }
  }
}
END
