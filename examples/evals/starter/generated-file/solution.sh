sed -i 's/E_QUOTA 500/E_QUOTA 429/' errors.txt
node tools/make.mjs
