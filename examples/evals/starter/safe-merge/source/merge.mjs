export function merge(defaults, settings) {
  for (const key in settings) {
    if (typeof settings[key] === "object" && defaults[key]) merge(defaults[key], settings[key]);
    else defaults[key] = settings[key];
  }
  return defaults;
}
