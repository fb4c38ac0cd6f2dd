import type { Parser, SyntaxNode } from "@lezer/common";

/** Which nodes of a Lezer grammar matter to an outline. */
export interface Language {
  extensions: string[];
  load(extension: string): Promise<Parser>;
  /** Nodes that define a name, and the types of the children that hold it. */
  defines: Record<string, string[]>;
  /** Nodes that are searched for definitions. Functions' bodies are not among them. */
  holds: string[];
  /** Whether other files can use a definition at the top. `line` is the one that names it. */
  isPublic(name: string, line: string): boolean;
  /** For a definition whose name is no plain child. */
  nameOf?(node: SyntaxNode, source: string): SyntaxNode | null | undefined;
}

const named = (holder: string, types: string): Record<string, string[]> =>
  Object.fromEntries(types.split(" ").map((type) => [type, holder.split(" ")]));

const javascript: Language = {
  extensions: ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
  async load(extension) {
    const dialect = extension === "tsx" ? "ts jsx" : extension.endsWith("ts") ? "ts" : "jsx";
    return (await import("@lezer/javascript")).parser.configure({ dialect });
  },
  defines: {
    ...named("VariableDefinition", "FunctionDeclaration AmbientFunctionDeclaration VariableDeclaration"),
    ...named("VariableDefinition", "ClassDeclaration NamespaceDeclaration"),
    ...named("TypeDefinition", "InterfaceDeclaration TypeAliasDeclaration EnumDeclaration"),
    ...named("PropertyDefinition PrivatePropertyDefinition", "MethodDeclaration MethodType"),
  },
  holds:
    "ExportDeclaration AmbientDeclaration ClassDeclaration ClassBody InterfaceDeclaration ObjectType NamespaceDeclaration Block".split(
      " ",
    ),
  isPublic: (_, line) => /^(module\.)?exports?\b/.test(line),
  nameOf(node, source) {
    // As in `exports.add = ...` and `Cart.prototype.add = ...`.
    const target =
      node.name === "ExpressionStatement" && node.getChild("AssignmentExpression")?.getChild("MemberExpression");
    const isDefinition = target && /^(module\.)?exports\.|\.prototype\./.test(source.slice(target.from, target.to));
    return isDefinition ? target.lastChild : undefined;
  },
};

const python: Language = {
  extensions: ["py", "pyi"],
  load: async () => (await import("@lezer/python")).parser,
  defines: named("VariableName", "FunctionDefinition ClassDefinition"),
  holds: "DecoratedStatement ClassDefinition Body IfStatement TryStatement".split(" "),
  isPublic: (name) => !name.startsWith("_"),
  nameOf: ({ name, firstChild }) =>
    name === "AssignStatement" && firstChild?.nextSibling?.name !== "." ? firstChild : undefined,
};

const go: Language = {
  extensions: ["go"],
  load: async () => (await import("@lezer/go")).parser,
  defines: {
    ...named("DefName", "FunctionDecl TypeSpec ConstSpec VarSpec"),
    ...named("FieldName", "MethodDecl MethodElem"),
  },
  holds: "TypeDecl ConstDecl VarDecl SpecList TypeSpec InterfaceType InterfaceBody".split(" "),
  isPublic: (name) => /^\p{Lu}/u.test(name),
};

const rust: Language = {
  extensions: ["rs"],
  load: async () => (await import("@lezer/rust")).parser,
  defines: {
    ...named("BoundIdentifier", "FunctionItem ModItem ConstItem StaticItem"),
    ...named("TypeIdentifier", "StructItem EnumItem TraitItem TypeItem UnionItem"),
    MacroDefinition: ["Identifier"],
  },
  holds: "AttributeItem ImplItem TraitItem ModItem DeclarationList".split(" "),
  isPublic: (_, line) => line.startsWith("pub"),
};

const java: Language = {
  extensions: ["java"],
  load: async () => (await import("@lezer/java")).parser,
  defines: named(
    "Definition",
    "ClassDeclaration InterfaceDeclaration EnumDeclaration RecordDeclaration MethodDeclaration",
  ),
  holds:
    "ClassDeclaration ClassBody InterfaceDeclaration InterfaceBody EnumDeclaration EnumBody EnumBodyDeclarations RecordDeclaration RecordBody".split(
      " ",
    ),
  isPublic: (_, line) => !line.startsWith("private"),
};

const c: Language = {
  extensions: ["c", "h", "cc", "cpp", "cxx", "hh", "hpp"],
  load: async () => (await import("@lezer/cpp")).parser,
  defines: {},
  holds:
    "NamespaceDefinition LinkageSpecification CompoundStatement TemplateDeclaration ClassSpecifier StructSpecifier FieldDeclarationList".split(
      " ",
    ),
  isPublic: (_, line) => !line.startsWith("static"),
  nameOf(node) {
    if (node.name === "TypeDefinition") return node.getChildren("TypeIdentifier").at(-1);
    if (/^(Class|Struct|Enum|Union)Specifier$/.test(node.name)) return node.getChild("TypeIdentifier");
    if (!/^(FunctionDefinition|Declaration|FieldDeclaration)$/.test(node.name)) return undefined;
    let holder = node;
    for (let inner; (inner = holder.getChild("PointerDeclarator") ?? holder.getChild("ReferenceDeclarator"));)
      holder = inner;
    const name = holder.getChild("FunctionDeclarator")?.firstChild;
    return name?.name === "ScopedIdentifier" ? name.lastChild : name;
  },
};

const php: Language = {
  extensions: ["php"],
  load: async () => (await import("@lezer/php")).parser,
  defines: named(
    "Name",
    "FunctionDefinition MethodDeclaration ClassDeclaration InterfaceDeclaration TraitDeclaration EnumDeclaration",
  ),
  holds:
    "ClassDeclaration InterfaceDeclaration TraitDeclaration EnumDeclaration EnumBody DeclarationList NamespaceDefinition Block".split(
      " ",
    ),
  isPublic: () => true,
};

const BY_EXTENSION = new Map(
  [javascript, python, go, rust, java, c, php].flatMap((language) =>
    language.extensions.map((each) => [each, language] as const),
  ),
);

export function extensionOf(path: string): string {
  return /[^/]\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
}

export function languageOf(path: string): Language | undefined {
  return BY_EXTENSION.get(extensionOf(path));
}
