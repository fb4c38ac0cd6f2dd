sed -i 's/sum + price/sum + Number(price)/' cart.mjs
