sed -i 's/"zip":/"postcode":/' customers.json
sed -i 's/zip })/postcode })/; s/{zip}/{postcode}/; s/customer\.zip/customer.postcode/' label.mjs
sed -i 's/name zip/name postcode/' validate.mjs
