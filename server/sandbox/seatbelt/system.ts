const HOMEBREW = ["/opt/homebrew", "/usr/local"];

/** What programs need of macOS. Not all of /System, since /System/Volumes/Data leads to every user's files. */
export const MACOS_FOLDERS: string[] = [
  "/usr",
  "/bin",
  "/sbin",
  "/nix/store",
  "/Applications/Xcode.app",
  ...["Library", "Cryptexes", "Volumes/Preboot/Cryptexes"].map((name) => `/System/${name}`),
  ...["Apple", "Developer/CommandLineTools", "Frameworks", "Java"].map((name) => `/Library/${name}`),
  ...["db/dyld", "db/timezone", "db/xcode_select_link", "select"].map((name) => `/private/var/${name}`),
  ...["hosts", "localtime", "protocols", "services", "ssl"].map((name) => `/private/etc/${name}`),
  ...["bin", "Cellar", "Frameworks", "include", "lib", "opt", "share"].map((name) => `/opt/homebrew/${name}`),
];

/** Homebrew's OpenSSL reads these from among its other settings, which stay private. */
export const OPENSSL_FILES: string[] = HOMEBREW.flatMap((prefix) =>
  ["openssl@3/openssl.cnf", "openssl@3/cert.pem", "ca-certificates"].map((name) => `${prefix}/etc/${name}`),
);
