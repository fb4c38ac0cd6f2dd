cat > sign-up.mjs <<'END'
export function checkSignUp({ email, password, age }) {
  return {
    ...(!/^\S+@\S+$/.test(email) && { email: "Enter an e-mail address such as name@example.com." }),
    ...(!(password.length >= 12) && { password: "Choose a password of at least 12 characters." }),
    ...(!(age >= 16) && { age: "You must be 16 or older to sign up. Check the age that you entered." }),
  };
}
END
