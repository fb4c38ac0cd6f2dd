import type { MarkdownCheck } from "@/server/contract/kinds/markdown";
import { counted } from "@/server/receipt/figures";
import type { DeclaredContext, Finding } from "./context";
import { fromFaults } from "./findings";
import { claimFaults } from "./markdown/claims";
import { figureFaults } from "./markdown/figures";
import { countWords, formFaults } from "./markdown/form";
import { linksOf, localLinkFaults } from "./markdown/links";
import { MAX_MARKDOWN_BYTES, readDocuments } from "./markdown/outline";
import { readSourceData } from "./markdown/source-data";
import { fetchLinks, webLinksIn } from "./markdown/web-links";
import { readTexts, untouchedIn, untouchedRisks } from "./reading";

export async function checkMarkdown(check: MarkdownCheck, context: DeclaredContext): Promise<Finding> {
  const { signal } = context;
  const data = check.figures.length > 0 && (await readSourceData(context, check.figures));
  const isUntouched = await untouchedIn(context);
  const { documents, brokenLinks } = await context.withCopy("result", async ({ folder }) => {
    const read = await readDocuments(await readTexts(folder, check.path, MAX_MARKDOWN_BYTES), signal);
    return { documents: read, brokenLinks: check.links === "none" ? [] : await localLinkFaults(read, folder, signal) };
  });
  const webLinks = webLinksIn(linksOf(documents));
  const web = check.links === "all" ? await fetchLinks(webLinks, context) : undefined;
  const faults = [
    documents.flatMap((document) => formFaults(document, check)),
    brokenLinks,
    web?.faults ?? [],
    check.sources.length > 0 ? documents.flatMap((document) => claimFaults(document, check.sources, isUntouched)) : [],
    data ? documents.flatMap((document) => figureFaults(document, data, check.otherFigures)) : [],
  ].flat();

  if (faults.length === 0 && web?.doubts.length) return { ...fromFaults(web.doubts, []), status: "no_evidence" };
  const lengths = documents.map((document) => `${document.path} has ${counted(countWords(document), "word")}.`);
  const risks = await untouchedRisks(
    context,
    documents.map(({ path }) => path),
  );
  if (!web && webLinks.size > 0)
    risks.push(`It did not fetch ${counted(webLinks.size, "web link")}; "links: all" would.`);
  return { ...fromFaults(faults, lengths), risks };
}
