import type { ModelFailure } from "@/server/run/values";
import type { Model } from "./model";

/** No API says whether a model takes images, so a request that is refused with them is made once more without. */
export function withImageFallback(model: Model): Model {
  const refused = new Set<string>();
  return {
    tariff: model.tariff,
    async reply(request, signal) {
      const images = new Map([...(request.images ?? [])].filter(([blob]) => !refused.has(blob)));
      const result = await model.reply({ ...request, images }, signal);
      if (result.ok || result.mayBeBilled || images.size === 0 || !mayBeAboutImages(result.failure)) return result;
      const asText = await model.reply({ ...request, images: undefined }, signal);
      if (asText.ok) for (const blob of images.keys()) refused.add(blob);
      return asText;
    },
  };
}

/** Some servers answer an image with a 404 or a 500, and only their words tell. */
function mayBeAboutImages({ kind, message }: ModelFailure): boolean {
  if (kind === "rejected") return /\bHTTP 4\d\d\b/.test(message);
  return kind === "too_long" || /\(HTTP.*(image|vision|multi-?modal)/i.test(message);
}
