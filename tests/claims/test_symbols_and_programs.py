"""Lines that problems about formulas, strings, terms and programs confirm, call false and leave alone."""

import json

import pytest

import reasoning_core as rc


def row(task, answer="0", **problem):
    return {"task": task, "answer": answer, "instance": json.dumps(problem)}


MACHINE = {"states": "DEF", "symbols": "ab", "targets": [[1, 2, 0], [0, 2, 1]], "start": 0}
ADDITIONS = [[{"sign": "+", "number": number} for number in numbers] for numbers in ([1, 2, 3], [4, 5, 6])]
RULES = ["Bob is red.", "Bob pays Ann.", "Ann is not big.", "Red things are big.", "All shy things are kind."]
PREMISES = [
    "Rita is a poet.",
    "If Rita is a poet, then Jin is helped by someone who admires Rita.",
    "If Jin helps someone who admires Rita, then Jin is lucky.",
]
CLAUSES = ["f(X,Y) = g(Y,X)", "f(X,Y) = g(X,Y)", "h(f(a,f(b,c))) = d", "h(f(a,g(c,b))) = d", "h(g(a,g(c,b))) = d"]
PROGRAM = "xs = [4, 7, 9]\nw = 'stop'\nd = {'a': 1}\nt = 5\nfor v in xs[:2]:\n    t += v\nd['a'] += t\nprint(t, w, d)"
PATCH = "@@ -1,2 +1,3 @@\n a\n+x\n b\n@@ -3,3 +4,5 @@\n c\n-d\n+x\n+y\n+z\n e\n"
OLD = ["alpha", "beta", "gamma", "delta"]

# Each row, with texts whose last line is true, false and left alone.
CASES = {
    "numbers": (
        None,
        ["17 // 5 = 3", "17%5 = 2", "|3 - 5| + 1 = 3", "3 - 5 is -2.", "(10s+2t)^2 = 100s^2+40st+4t^2"],
        ["17 // 5 = 4", "|3 - 5| + 1 = -1", "The product 3 * 4 is 14.", "(10s+2t)^2 = 100s^2+20st+4t^2"],
        ["-7 % 3 = -1", "sqrt(x) = 2", "The 21st + 3 = 25", "|3|4 = 5|", "Try x = 2: 3 * 2 + 1 = 8"],
    ),
    "expansions": (
        row("symbolic_arithmetics", expression="(a + b)*(a - 2*b)"),
        ["(a^2 - b^2)/(a + b) = a - b", "(a + b)(a - 2b) expands to a^2 - ab - 2b^2."],
        ["(a^2 - b^2)/(a + b) = a + b", "-2(a - b + 3) = -2a - 2b + 6", "a^2 - b^2 factors as (a - b)(a - b)."],
        ["6a^2b / 2a = 3ab", "Let u + 1 = a + b.", "Suppose a + b = 2a - b."],
    ),
    "systems with no solution": (
        row("equation_system", equations=["x + y + z = 5", "x - y + 2*z = 1", "2*x + 3*z = 7"], asked="x"),
        [],
        ["E1 - E2: 2y - z = 6", "Adding E1 and E2 gives 2x + y + 3z = 6."],
        ["E1 + E2: 2x + 3z = 6", "E3 - E1 - E2: 0 = 1"],
    ),
    "sequences": (
        row("sequential_induction", terms=[1, 3, 8, 19, 42, 89], first=0, order=1, limit=5),
        ["The differences are 2, 5, 11, 23.", "a(n) - 2a(n-1): 1, 2, 3, 4", "Second differences: 3, 6, 12, 24"],
        ["The differences are 2, 5, 12, 23.", "The values of a(n) - 2a(n-1) are 1, 2, 4, 4, 5."],
        ["Their differences are 3, 6, 12, 24.", "Suppose the differences are 2, 5, 12, 23."],
    ),
    "rules": (
        row("rule_deduction", "True", sentences=RULES, statement="Bob is big."),
        ["Bob is red, so he is big.", "Bob is red, which makes him big.", "Bob pays Ann, so she is not big."],
        [
            "Bob is red, so he is shy.",
            "Bob is red, which makes him kind.",
            "We know that Bob is red and shy.",
            "All shy things are kind, so Ann is kind.",
            "If something is red then it is big, so Ann is big.",
        ],
        ["All red things are big, and Ann is shy is the goal.", "He pays Ann, so he is big.", "If so, Ann is kind."],
    ),
    "premises": (
        row("logic_nli", "neutral", premises=PREMISES, hypothesis="Jin is lucky."),
        ["By P1 and P2, Jin is helped by someone who admires Rita.", "P2 gives Jin is helped by someone."],
        ["By P2, Jin helps someone who admires Rita.", "P3 says if Jin helps, all is well.\nBy P3, Jin is lucky."],
        ["P3 gives Jin is lucky.", "Let Jin help her.\nBy P3, Jin is lucky.", "If Jin helps her:\nSo Jin is lucky."],
    ),
    "chains of clauses": (
        row("proof_reconstruction", clauses=CLAUSES, derived=[4, 5], in_order=True),
        ["Line 4 follows from line 3 by axiom 1.", "4 → 5: axiom 2", "Line 3 to 4 swaps b and c.\nThis is axiom 1."],
        ["Line 4 follows from line 3 by axiom 2.", "4 → 5: axiom 1", "Line 3 to 4 swaps b and c.\nThis is axiom 2."],
        ["4 → 5 is not axiom 1.", "Try 4 → 5 with axiom 1.", "3 → 4: axiom 1.\nNext they stay.\nThis is axiom 2."],
    ),
    "parents": (
        row("proof_reconstruction", "4: 1, 3; 5: 2, 4", clauses=CLAUSES, derived=[4, 5]),
        ["Clause 4 comes from 3 and 1.", "Rewriting clause 4 with axiom 2 gives clause 5."],
        ["Clause 4 comes from 3 and 2.", "Rewriting clause 4 with axiom 1 gives clause 5."],
        ["Clauses 4 and 5 come from 3.", "Does 5 come from 4 and 1?", "5 comes from 4 and 1 or 2."],
    ),
    "grammars": (
        row("parsability", "ambiguous", grammar="S -> a S b | T T\nT -> c d | e S | ε", tokens="a c d b"),
        ["Then T → e S.", "S[0:4] -> a S[1:3] b", 'T derives "c d".', "T can start with c or e.", "T is nullable."],
        ["Then T → c S.", "S → a S b | a T", 'Also, T derives "d c".', "T can start with c or d.", "FIRST(T) = {c}"],
        ["We need T → c S.", "On e we go T → S.", "So T derives d c.", "T → d c", "Is there a rule T → c S?"],
    ),
    "strings for a pattern": (
        row("regex_following", pattern=r"[a-c]{2}x?\d{3}\$", length=6),
        ["`[a-c]{2}` matches `ab`.", r"`\d{3}` → `123`", r"`x?\d{3}\$` is 5 characters.", "`ab12$` has 5 characters."],
        ["`[a-c]{2}` matches `ad`.", r"`\d{3}` → `12`", r"`x?\d{3}\$` is 6 characters.", '"ab123$" has 7 characters.'],
        [r"`\d{3}` → `ab123`", "`x` brings us to 3 characters.", "`ab` + `123` is 5 characters.", "`x+` matches `x?`."],
    ),
    "examples of a pattern": (
        row("regex_induction", positives=["abab-1", "cab-22"], negatives=["ab1"], limit=20),
        ["Every positive starts with `ab` or `c`.", '"abab" = "ab" + "ab"', '"ab1" does not match `ab-.`.'],
        ["All valid strings start with `ab`.", '"cab-22" = "ca" + "-22"', "`(ab)+-1` matches `cab-22`."],
        ["Some valid strings start with `c`.", "`(ab)+` matches `abab-1`.", "Maybe all positives end with `1`."],
    ),
    "pairs of patterns": (
        row("regex_relations", "no", question="equivalence", first="pq+", second="pq?"),
        ["`pqq` matches A but not B.", "B accepts `p`.", "The string `pq` is in both.", "A does not match pqp."],
        ["`pq` matches A but not B.", "B accepts `pqq`.", "`p` matches both.", "A rejects `pqq`."],
        ["After the p, A matches `qq`.", "Does B match `pqq`?", "If B accepts `pqq`, they are equal."],
    ),
    "transducers": (
        row("automaton_run", question="transducer", machine=MACHINE, word="aab", outputs=[[1, 2, 3], [4, 1, 2]]),
        ["From E, a leads to F.", "a: write 1, go to E\na: write 2, go to F", r"$D \xrightarrow{a} E$"],
        [
            "From E, reading b takes us to D.",
            "In E, a writes 3 and leads to F.",
            "a → E\na → D",
            "| state | read | next |\n|-|-|-|\n| D | a | F |",
        ],
        ["b → F", "We reach E from F on b.", "At D:\n- a gives E\n- a gives E", "From D, a twice leads to F."],
    ),
    "modes": (
        row("automaton_run", question="modes", machine=MACHINE, word="ab", operations=ADDITIONS, modulus=11, value=5),
        ["a: 5 + 1 = 6, enter E\nb: 6 + 5 = 11 ≡ 0, enter F"],
        ["a: 5 + 4 = 9, enter E"],
        ["Suppose a: 9, enter F"],
    ),
    "stacks": (
        row("bracket_completion", question="stack", digits="278", program=["roll", "add", "push 4"]),
        ["roll → [7, 8, 2]", "After `push 4` we have 7 0 4."],
        ["roll → [8, 7, 8]", "| step | stack |\n|---|---|\n| push 4 | 7 1 4 |"],
        ["swap: 8 2 → 2 8", "From the top it is 4 0 7.", "Positions: 1 2 3"],
    ),
    "brackets": (
        row("bracket_completion", question="first_error", brackets="([<>{)]"),
        ["The stack is now `( [ {`.", "It closes the `<` at position 3."],
        ["The stack is now `( < {`.", "Position 6 is `]`, which does not match."],
        ["Stack: { [ (", "We expected `}` at position 6."],
    ),
    "pipelines": (
        row("string_transduction", start=list("tfgebbk"), operations=[{"name": "rotate_left", "arguments": [2]}]),
        ['Rotating gives "gebbktf".', "1. g e b b k t f → g e b b k t f"],
        ['Rotating gives "gebbkft".', "Step 1: tfgebbk → **ebbktfg**"],
        ["One place gives fgebbkt.", "The rest is gebbk.", "It is rotated.", "Suppose it gives gebbkft."],
    ),
    "lists": (
        row("string_transduction", start=["5", "12", "7", "9"], operations=[{"name": "swap_pairs"}]),
        ["The list becomes [12, 5, 9, 7]."],
        ["The list becomes [12, 5, 9, 8].", "| 1 | 12, 9, 5, 7 |"],
        ["The first swap gives [12, 5, 7, 9].", "Positions: 1, 2, 3, 4"],
    ),
    "unifiers": (
        row("unification", "h(g(b))", equations=["f(X,Y)=f(g(Y),b)", "Z=h(X)", "V=W"], asked="Z"),
        ["Equation 1 gives X = g(Y) and Y = b.", r"So $Z \mapsto h(g(b))$."],
        ["So Z = g(b).", "Then X = g(g(b)), by equation 1.", "So Y = g(Y)."],
        ["V = b", "We would need Y = g(b).", "The argument of X is b.", "Let T = g(b)."],
    ),
    "clashes": (
        row("unification", "no", equations=["f(X,Y)=f(a,g(c))", "X=b"]),
        ["So a = b.", "Y = g(c)"],
        ["Y = g(a)"],
        ["Y = g(a) fails."],
    ),
    "rewriting": (
        row(
            "term_rewriting",
            "q(s(g(a)))",
            rules=[{"left": "g(b)", "right": "b"}, {"left": "p(X,b)", "right": "s(X)"}],
            term="q(p(g(a),g(b)))",
            strategy="innermost",
        ),
        ["Rule 1: g(b) → b", "p(g(a), g(b)) → s(g(a))"],
        ["Rule 2: g(b) → b", "The term is now q(p(a, b)).", "p(g(a), b) rewrites to s(b)."],
        ["g(b) → q(p(g(a), b))", "The term is now q(s(g(a))).", "Nothing gives q(s(a)), as no rule fits g(a)."],
    ),
    "lambda terms": (
        row("lambda_reduction", "λw.y (λz.z w) y", term="(λx.λy.x (λz.z y) x) y"),
        ["Substituting gives λw. y (λz. z w) y.", r"$\to_\beta \lambda u.\, y\, (\lambda z.\, z\, u)\, y$"],
        ["Substituting gives λy. y (λz. z y) y.", "→ λw.y (λz.z w) x"],
        ["Naively we get λy.y (λz.z y) y.", "The result is a λw.y (λz.z w) y.", "We have (λy.x y y)[x := y]."],
    ),
    "programs": (
        row("code_execution", text=PROGRAM),
        ["Now `t` is 9.", "The sum of xs is 20.", "`xs[:2]` is `[4, 7]`.", "ord('s') = 115", "So d = {'a': 17}."],
        [
            "Now `t` is 10.",
            "The sum of xs is 21.",
            "w[::-1] = 'post'",
            "In Python, -6 % 19 is 6.",
            "Since 9 > 16, we go on.",
            "| v | t |\n|---|---|\n| 7 | 17 |",
        ],
        ["t += v → 7", "2 * len(xs) = 6", "a, b = xs[0], xs[1] → 4, 7", "If t is 10, we stop."],
    ),
    "inputs": (
        row("code_input", "'deabc'", names="w", body=[["{x}[{k}:] + {x}[:{k}]", 0, 2, 3]], result=["abcde"]),
        ["Undoing the rotation gives 'deabc'.", "'abc'[::-1] + 'd' = 'cbad'"],
        ["Before that, w = 'cdeab'.", "'abcde'[::2] = 'abc'"],
        ["Before that, the last part gives 'de'.", "Take w = 'cdeab'.\nSo before the return, w = 'eabcd'."],
    ),
    "numbers as inputs": (
        row("code_input", "11, 3", names="xy", body=[["({x} + {y}) // {k}", 0, 2, 5]], result=[7, 3]),
        ["So x was 11."],
        ["So x was 13.", "Before that, x = 14 + 3 = 17."],
        ["x + y was 14.", "Try x = 13.\nBefore the return, x was 8."],
    ),
    "operations": (
        row(
            "function_induction",
            "'zwyx'",
            operations=["reverse", "bury"],
            size=2,
            examples=[["abcd", "dacb"]],
            query="wxyz",
        ),
        ["reverse(bury('abcd')) = 'dacb'", "Undoing bury on 'bcad' gives 'abcd'."],
        ["bury('wxyz') = 'xwyz'", "bury turns 'wxyz' into 'xyzw'.", "bury gives 'xywz'.\nThen reverse gives 'zywx'."],
        [
            "We need bury('abcd') = 'dacb'.",
            "bury twice gives 'cabd'.",
            "Reverse the tail to get 'adcb'.",
            "bury turns 'xyz' into 'zyx'.",
        ],
    ),
    "knapsacks": (
        row("dynamic_programming", case={"type": "knapsack", "items": [[9, 126], [4, 54], [6, 86]], "limit": 14}),
        ["Items 1 and 2 weigh 13 kg and are worth $180.", "Jobs 2+3: 10 hours, 140 credits"],
        ["Items 1 and 2 weigh 13 kg and are worth $182.", "Items 2 and 3 weigh 11 kg, worth 140."],
        ["Items 2 and 3 are worth less than 145.", "Adding items 2 and 3 gives 150."],
    ),
    "grids": (
        row("dynamic_programming", case={"type": "path", "rows": [[6, 14, 3], [8, 19, 22], [62, 4, 11]]}),
        ["Row 2: 14, 39, 61", "The route is 6 → 8 → 62 → 4 → 11."],
        ["Row 2: 14, 33, 55", "The route is 6 → 14 → 62 → 4 → 11."],
        ["Row 2: 8, 19, 22", "Row 2: 85, 52, 33"],
    ),
    "schedules": (
        row("dynamic_programming", case={"type": "schedule", "jobs": [[4, 6, 40], [7, 10, 50]]}),
        ["Take 4–6 (40)."],
        ["Days 7-10 pays 55."],
        ["Then 7-10 (90).", "Then 7-10 (2)."],
    ),
    "alignments": (
        row(
            "dynamic_programming",
            case={"type": "alignment", "first": "HSR", "second": "RHS", "scores": {"H": 9, "R": 6, "S": 7}},
        ),
        ["HS is a common subsequence.", "HS scores 16."],
        ["HR is a common subsequence.", "SR scores 14."],
        ["HR is not a common subsequence."],
    ),
    "versions": (
        row("diff_prediction", name="f", sum_only=True, old=OLD, new=["beta", "new?", "delta", "gamma", "end"]),
        ["The old file has 4 lines.", "Remove old line 1 (`alpha`).", "The LCS has 2 lines.", "Keep old 2 as new 1."],
        ["The new file has 4 lines.", "New line 3 is `new?`.", "The LCS has length 3.", "Keep old 3 as new 3."],
        ["Insert after old line 2 `delta`.", "In the middle, the LCS is 1.", "old 1 → new 1"],
    ),
    "patches": (
        row("diff_patching", name="f", original=list("abcdef"), patches=[PATCH], line=5),
        ["The second hunk adds 3 lines.", "`@@ -3,3 +4,5 @@`: +2", "So it moves to line 9.", "Hunk 2 removes line 4."],
        [
            "The first hunk adds two lines.",
            "So it moves to line 8.",
            "Original line 6 is `e`.",
            "Hunk 2 removes line 3.",
        ],
        ["After hunk 1 it moves to line 7.", "If hunk 1 adds 2 lines, it moves to line 10."],
    ),
}


def verdict(text, row):
    claims = rc.check_claims(text, row).claims
    last = text.count("\n")
    assert all(claim.holds for claim in claims if claim.line < last)
    return min([claim.holds for claim in claims if claim.line == last], default=None)


@pytest.mark.parametrize("case", CASES)
def test_a_problem_decides_what_is_sure_and_no_more(case):
    row, true, false, left_alone = CASES[case]
    expected = dict.fromkeys(true, True) | dict.fromkeys(false, False) | dict.fromkeys(left_alone)
    assert {text: verdict(text, row) for text in expected} == expected


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("frame", ["Suppose {}", "{} Wait, that is wrong."])
def test_a_false_line_is_no_claim_where_it_is_supposed_or_taken_back(case, frame):
    row, _, false, _ = CASES[case]
    texts = [frame.format(f"{line.removesuffix('.')}.") for line in false if "\n" not in line and "|" not in line]
    # What is misread of the prompt is false under any supposition.
    texts = [text for text in texts if not text.startswith("Suppose Position")]
    assert [text for text in texts if rc.check_claims(text, row).first_error is not None] == []


def test_one_text_leaves_nothing_behind_for_the_next():
    row = CASES["transducers"][0]
    assert [verdict("a → E", row) for _ in range(2)] == [True, True]
