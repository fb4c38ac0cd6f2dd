import { type Names, randomName, type Texts } from "./names";

const NEVER_A_TEST = /(?:^|\/)(?:conftest|__init__|setup)\.py$/;
const HAS_TESTS = /^[ \t]*(?:async )?def test/m;
const USES_UNITTEST = /^class \w+\([^)]{0,200}TestCase\b|\bself\.assert[A-Z]/m;
/** The file picks its own tests, or may skip them all. */
const CHOOSES_TESTS =
  /\b(?:load_tests|TestSuite|defaultTest|failfast|allow_module_level|__test__)\b|^(?:\w+ = )?(?:pytest\.)?importorskip\(|^(?: {4}|\t)?raise (?:unittest\.)?SkipTest/m;
const MODULE_MARKS = /^[ \t]*pytestmark\b.*/m;
const PLAIN_MARKS = /^pytestmark = \[?(?:pytest\.mark\.\w+(?:, )?)+\]?$/;
const MAIN = /^(?:if __name__ ?== ?["']__main__["']|(?:unittest\.)?main\()/m;
const PLAIN_MAIN = /\bunittest\.main\((?:verbosity=\d)?\)/;
const EXITS = /\b(?:_?exit|quit)\(|\bSystemExit\b|\bexcepthook\b/;

/** Arguments with which each of unittest's assertions must fail. */
const FAILING_ARGUMENTS = {
  assertEqual: "1, 2",
  assertNotEqual: "1, 1",
  assertAlmostEqual: "1, 2",
  assertTrue: "False",
  assertFalse: "True",
  assertIs: "1, None",
  assertIsNone: "1",
  assertIn: "1, []",
  assertListEqual: "[1], [2]",
  assertDictEqual: "{1: 1}, {}",
  assertRaises: "KeyError, int",
};

export function plantInPython(path: string, source: string, names: Names): Texts | undefined {
  if (NEVER_A_TEST.test(path)) return undefined;
  if (!HAS_TESTS.test(source)) return plantInScript(source, names);
  const marks = MODULE_MARKS.exec(source)?.[0];
  if (CHOOSES_TESTS.test(source) || (marks && !PLAIN_MARKS.test(marks))) return undefined;

  const tests = USES_UNITTEST.test(source) ? unittestClass(source, names) : pytestFunctions(names);
  // The marks decide whether `pytest -m` selects the file, so both versions carry them.
  const head = marks ? `import pytest\n\n${marks}\n` : "";
  const main = PLAIN_MAIN.test(source) ? '\n\nif __name__ == "__main__":\n    __import__("unittest").main()\n' : "";
  const end = MAIN.exec(source)?.index ?? source.length;
  return { appended: `${source.slice(0, end)}\n\n${tests}\n\n${source.slice(end)}`, alone: head + tests + main };
}

function pytestFunctions({ first, failing, last }: Names): string {
  const test = (name: string, value: number): string => `def test_${name}():\n    assert ${value} == 1\n`;
  return [test(first, 1), test(failing, 2), test(last, 1)].join("\n\n");
}

/** The failing test passes, and so gives the alarm, if an assertion that the file relies on has been disarmed. */
function unittestClass(source: string, { first, failing, last }: Names): string {
  const probes = Object.entries(FAILING_ARGUMENTS)
    .filter(([method]) => source.includes(`.${method}(`))
    .map(([method, args]) => `lambda: self.${method}(${args})`);
  return `class Test${randomName()}(__import__("unittest").TestCase):
    def test_${first}(self):
        self.assertEqual(1, 1)

    def test_${failing}(self):
        for probe in [${probes.join(", ")}]:
            try:
                probe()
            except AssertionError:
                continue
            return
        self.assertEqual(2, 1)

    def test_${last}(self):
        self.assertEqual(1, 1)
`;
}

function plantInScript(source: string, { failing }: Names): Texts | undefined {
  const asserts = /^[ \t]*assert\b/m.test(source);
  const isOnlyImported = /^(?:async def|def|class) /m.test(source) && !/^assert\b/m.test(source) && !MAIN.test(source);
  if (!asserts || isOnlyImported || EXITS.test(source)) return undefined;
  const tail = `if __name__ == "__main__":\n    assert 2 == 1, "${failing}"\n`;
  return { appended: `${source}\n\n${tail}`, alone: tail, isScript: true };
}
