import "@fontsource-variable/inter/index.css";
import "@fontsource-variable/jetbrains-mono/index.css";
import "./globals.css";
import type { Metadata } from "next";
import { cookies } from "next/headers";
import type { ReactNode } from "react";
import { THEME_COOKIE, themeOf } from "@/components/shell/theme";
import { StyleNonce } from "@/components/ui/nonce";

export const metadata: Metadata = { title: { default: "Belay", template: "%s · Belay" } };

/** Reading the cookie also makes every page render per request, which the content policy's nonce needs. */
export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const theme = themeOf((await cookies()).get(THEME_COOKIE)?.value);
  return (
    <html lang="en" data-theme={theme}>
      <body>
        <StyleNonce />
        {children}
      </body>
    </html>
  );
}
