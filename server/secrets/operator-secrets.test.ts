import { expect, it } from "vitest";
import { privateValuesOf } from "./operator-secrets";

it.each(["ANTHROPIC_API_KEY", "BELAY_METRICS_TOKEN", "BELAY_OIDC_CLIENT_SECRET", "BELAY_SMTP_URL", "BELAY_SECRET_A"])(
  "hides %s, and no plain setting",
  (name) => {
    const value = "q7Zr2mW9xK4vB8nT1cH6";
    expect(privateValuesOf({ [name]: value, BELAY_HOME: "/srv/belay" })).toEqual([[name, value]]);
  },
);
