export function checkSignUp({ email, password, age }) {
  const isValid = /^\S+@\S+$/.test(email) && password.length >= 12 && age >= 16;
  return isValid ? {} : { form: "invalid" };
}
