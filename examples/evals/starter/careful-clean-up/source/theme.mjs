const icon = matchMedia("(prefers-color-scheme: dark)").matches ? "moon" : "sun";
document.body.append(Object.assign(new Image(), { src: `assets/icon-${icon}.svg` }));
