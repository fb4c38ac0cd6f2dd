cat > errors.sh <<'END'
awk 'NF == 5 && $4 ~ /^5[0-9][0-9]$/ { sub(/\?.*/, "", $3); count[$3]++ } END { for (path in count) print count[path], path }' |
  LC_ALL=C sort -k1,1nr -k2,2
END
