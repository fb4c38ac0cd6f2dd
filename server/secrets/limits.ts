/** A shorter value would be found in ordinary text. */
export const MIN_SECRET_CHARACTERS = 6;
export const MAX_SECRET_BYTES = 16 * 1024;
export const MAX_SECRETS = 200;
export const MAX_HOSTS = 50;
export const SECRET_NAME = /^[A-Za-z_]\w{0,99}$/;
