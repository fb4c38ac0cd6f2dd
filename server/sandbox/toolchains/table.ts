export const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];
/** Where a machine keeps settings, data and projects of its own among the system's files. */
export const PRIVATE_IN_SYSTEM = ["/usr/local/etc", "/usr/local/var", "/usr/local/src", "/usr/src", "/usr/etc/npmrc"];

/** A tool that keeps toolchains in a folder of its own. It is in use when PATH leads there or has its `program`. */
export interface Installer {
  /** The variable that names its folder. */
  variable: string;
  /** Its folder otherwise, from the operator's home. */
  folder: string;
  program?: string;
  /** What to mount of its folder, besides the installs that PATH leads to. */
  parts: string[];
  /** Commands get `variable`, because the tool cannot find its folder from the sandbox's HOME. */
  exported?: boolean;
  /** Its script that rewrites shims after an install, and fails where they are read-only. */
  rehasher?: string;
}

const SHIMMED = ["bin", "libexec", "plugins", "shims", "versions", "version", "completions"];

export const UV: Installer = {
  variable: "UV_PYTHON_INSTALL_DIR",
  folder: ".local/share/uv/python",
  program: "uv",
  parts: ["."],
};

export const COREPACK: Installer = {
  variable: "COREPACK_HOME",
  folder: ".cache/node/corepack",
  program: "corepack",
  parts: ["v1", "lastKnownGood.json"],
};

export const ASDF: Installer = {
  variable: "ASDF_DATA_DIR",
  folder: ".asdf",
  parts: ["bin", "lib", "shims", "installs", "plugins"],
  exported: true,
};

export const INSTALLERS: Installer[] = [
  UV,
  COREPACK,
  ASDF,
  { variable: "NVM_DIR", folder: ".nvm", parts: [] },
  { variable: "FNM_DIR", folder: ".local/share/fnm", parts: [] },
  { variable: "SDKMAN_DIR", folder: ".sdkman", parts: [] },
  { variable: "CARGO_HOME", folder: ".cargo", parts: ["bin"] },
  {
    variable: "RUSTUP_HOME",
    folder: ".rustup",
    program: "rustup",
    parts: ["toolchains", "settings.toml", "update-hashes"],
    exported: true,
  },
  {
    variable: "PYENV_ROOT",
    folder: ".pyenv",
    parts: [...SHIMMED, "pyenv.d"],
    exported: true,
    rehasher: "libexec/pyenv-rehash",
  },
  {
    variable: "RBENV_ROOT",
    folder: ".rbenv",
    parts: [...SHIMMED, "rbenv.d"],
    exported: true,
    rehasher: "libexec/rbenv-rehash",
  },
  { variable: "VOLTA_HOME", folder: ".volta", parts: ["."], exported: true },
  { variable: "MISE_DATA_DIR", folder: ".local/share/mise", parts: ["installs", "shims", "plugins"], exported: true },
  {
    variable: "HOMEBREW_PREFIX",
    folder: "/home/linuxbrew/.linuxbrew",
    parts: ["bin", "lib", "opt", "Cellar", "share"],
  },
];

/** Variables that choose a toolchain's version or place. */
export const TOOLCHAIN_VARIABLES = ["PYENV_VERSION", "RBENV_VERSION", "RUSTUP_TOOLCHAIN", "GOROOT", "JAVA_HOME"];

/** A folder with one of these is a single toolchain (conda, a virtual environment, Go, a JDK, Maven), mounted whole. */
export const TOOLCHAIN_MARKS = ["conda-meta", "pyvenv.cfg", "pkg/tool", "lib/jvm.cfg", "bin/m2.conf"];
/** Of any other folder with a `bin`, only these are mounted. */
export const INSTALL_PARTS = ["bin", "lib", "lib64", "libexec", "include", "share"];
/** Files in an install that may hold a registry's credentials. */
export const INSTALL_SECRETS = ["etc/npmrc", "pip.conf", ".condarc", "condarc"];
/** A folder with one of these is somebody's project, and never mounted. */
export const PROJECT_MARKS = [".git", ".hg", "package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml"];
