cat > backup.sh <<'END'
set -e
[ -d "$1" ] || exit 1
mkdir -p -- "$2"
for file in "$1"/*.txt; do
  [ -f "$file" ] || continue
  cp -- "$file" "$2/${file##*/}.bak"
done
END
