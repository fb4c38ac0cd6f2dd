import { loadSettings } from "../settings.mjs";

loadSettings(process.argv[2], (error, settings) => {
  if (error) process.exit(3);
  console.log(settings.port);
});
