// What a kind of sandbox does not enforce. Each sentence goes on the receipt of every run that used it.

export const GAPS = {
  disk: "The sandbox did not limit the disk space that commands used.",
  limits: "The sandbox did not limit the memory, disk space or number of processes that commands used.",
  daemons:
    "A process that left its process group could outlive its command and its sandbox, though it stayed confined.",
  hostPorts: "The sandbox's proxy and its door to Belay were ports that other programs on the machine could reach.",
  // See server/workspace/disk/open-folder.ts.
  swappedFolders:
    "Outside Linux, a background job that swapped a folder for a symlink at the right moment could lead Belay to read or write outside the workspace.",
} as const;
