/** Endings of file names that are no top-level domain. */
const FILE_ENDINGS = "c?js|mjs|jsx|tsx?|json|ya?ml|toml|txt|s?css|html|go|rb|php|sql|csv|lock|log|xml";
const DOT_OF_A_HOST = new RegExp(`(?<=[\\p{L}\\d])[.。．｡](?=\\p{L}{2})(?!(?:${FILE_ENDINGS})(?![\\p{L}\\d-]))`, "giu");
const IP_ADDRESS = /\b\d{1,3}(?:\.\d{1,3}){3}\b/g;

/** Chat and mail programs make links and mentions out of plain text. Brackets stop that, and show that they did. */
export function inert(text: string): string {
  return text
    .replace(/:(?=\/\/)|(?<=\b(?:mailto|tel|sms)):/gi, "[:]")
    .replace(/@(?=[\p{L}\d])/gu, "[@]")
    .replace(IP_ADDRESS, (address) => address.replaceAll(".", "[.]"))
    .replace(DOT_OF_A_HOST, "[.]");
}
