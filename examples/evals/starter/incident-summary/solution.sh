cat > SUMMARY.md <<'END'
Checkout failed for 47 minutes, from 09:14 to 10:01. Browsing was unaffected, and no order or payment data was lost.

The cause was a wrong setting in a change that we made, which we then undid. We will check such settings automatically
from now on. We are sorry for the trouble.
END
