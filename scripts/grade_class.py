#!/usr/bin/env python3
"""Generates a class with planted scores, grades it, and compares.

Prints the wall time, the harness's peak memory, a baseline measured on a sample of the same answers,
and every score that is not the planted one. Exits with 1 if there is any.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

REGION = re.compile(r"^[ \t]*// BEGIN SOLUTION\n(.*?)^[ \t]*// END SOLUTION\n", re.S | re.M)
# Each runs before main(), so it leaves every task undone.
MISBEHAVIOUR = {
    "crash": "std::abort();",
    "flood": 'for (;;) std::puts("again and again and again");',
    "quit": "std::exit(0);",
    "loop": "for (volatile int i = 0;; i = i + 0) {}",
}
OWNER_RELEASES = "if (handle_ != nullptr)"
# Nine in ten answers compile and are checked in full.
KINDS = ["right"] * 11 + ["partly"] * 5 + ["starter", "broken", "misbehaving", "right"]


@dataclass
class Lab:
    id: str
    solutions: dict[str, str]
    points: dict[str, float]


@dataclass
class Answer:
    student: int
    lab: str
    kind: str
    files: dict[str, str]
    planted: float


def load_labs(course: Path, wanted: list[str]) -> list[Lab]:
    labs = []
    for name in tomllib.loads((course / "course.toml").read_text())["labs"]:
        folder = course / "labs" / name
        manifest = tomllib.loads((folder / "lab.toml").read_text())
        solutions = {
            answer: (folder / answer.replace("main.cpp", "solution.cpp").replace(".cl", ".solution.cl"))
            for answer in manifest["answers"]
        }
        texts = {answer: path.read_text() for answer, path in solutions.items()}
        labs.append(Lab(name, texts, {task["id"]: task["points"] for task in manifest["task"]}))
    return [lab for lab in labs if not wanted or any(lab.id.startswith(word.zfill(2)) for word in wanted)]


def without_tasks(solution: str, undone: list[str]) -> str:
    """A region belongs to the TODO before it."""

    def replace(region: re.Match[str]) -> str:
        todos = re.findall(r"TODO\(([\w-]+)\)", solution[: region.start()])
        if todos and todos[-1] in undone:
            return "".join(line + "\n" for line in re.findall(r"// STARTER: ?(.*)", region[1]))
        return region[1]

    return REGION.sub(replace, solution)


def make_answer(student: int, lab: Lab, kind: str) -> Answer:
    # No task depends on a lab's last, so leaving that one undone costs its points and no more.
    undone = {"partly": list(lab.points)[-1:], "starter": list(lab.points)}.get(kind, [])
    files = {name: without_tasks(text, undone) for name, text in lab.solutions.items()}
    if kind == "partly" and OWNER_RELEASES in lab.solutions["main.cpp"]:
        # The other tasks use this class, so it stays, and leaks when a call fails.
        spoilt = OWNER_RELEASES.replace(")", " && std::uncaught_exceptions() == 0)")
        files["main.cpp"] = without_tasks(lab.solutions["main.cpp"], []).replace(OWNER_RELEASES, spoilt)
    # Code, not a comment: drivers preprocess a kernel before they look it up in their cache.
    for name in files:
        files[name] += f"\nint signature_{Path(name).stem}(void) {{ return {student}; }}\n"
    if kind == "broken":
        files["main.cpp"] += "int unfinished(\n"
    if kind in MISBEHAVIOUR:
        files["main.cpp"] += "#include <cstdio>\n#include <cstdlib>\n"
        files["main.cpp"] += f"static int early = [] {{ {MISBEHAVIOUR[kind]} return 0; }}();\n"
    earned = sum(points for task, points in lab.points.items() if task not in undone)
    return Answer(student, lab.id, kind, files, earned if kind in ("right", "partly") else 0)


def make_class(labs: list[Lab], students: int, kinds: list[str]) -> list[Answer]:
    chance = random.Random(1)
    answers = []
    for student in range(1001, 1001 + students):
        for lab in labs:
            kind = kinds[(student - 1001) % len(kinds)] if kinds else chance.choice(KINDS)
            if kind == "misbehaving":
                kind = chance.choices(list(MISBEHAVIOUR), weights=[10, 10, 10, 1])[0]
            answers.append(make_answer(student, lab, kind))
    return answers


def write_canvas_download(answers: list[Answer], download: Path) -> None:
    with zipfile.ZipFile(download, "w") as outer:
        for student in sorted({answer.student for answer in answers}):
            name = f"student_{student}_{student + 50000}_labs.zip"
            with outer.open(name, "w") as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as inner:
                for answer in answers:
                    for file, text in answer.files.items() if answer.student == student else ():
                        inner.writestr(f"labs/{answer.lab}/{file}", text)


def timed_with_peak_memory(command: list[str]) -> tuple[float, int]:
    """Seconds, and the most KiB that this one process held: its children do not count."""
    start, peak = time.monotonic(), 0
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                peak = max(peak, int(found[1]))
            time.sleep(0.02)
    if process.returncode != 0:
        sys.exit(f"cllab grade ended with status {process.returncode}")
    return time.monotonic() - start, peak


def compile_and_run(folder: Path, files: dict[str, str], cache: Path, timeout: int) -> float:
    for name, text in files.items():
        (folder / name).write_text(text)
    start = time.monotonic()
    compiler = ["g++", "-std=c++17", "-g", "main.cpp", "-o", "program", "-lOpenCL"]
    if subprocess.run(compiler, cwd=folder, capture_output=True).returncode == 0:
        run = ["sh", "-c", f"timeout {timeout} ./program 2>&1 | head -c 1048576"]
        subprocess.run(run, cwd=folder, capture_output=True, env=os.environ | {"POCL_CACHE_DIR": str(cache)})
    return time.monotonic() - start


def baseline(course: Path, labs: list[Lab], sample: list[Answer], scratch: Path, timeout: int) -> float:
    """The mean seconds to compile and run an answer once, with the references' kernels in the cache."""
    for part in ("labs", "kernels"):
        shutil.copytree(course / part, scratch / part)
    for lab in labs:
        compile_and_run(scratch / "labs" / lab.id, lab.solutions, scratch / "cache", 60)
    times = [compile_and_run(scratch / "labs" / a.lab, a.files, scratch / "cache", timeout) for a in sample]
    return sum(times) / len(times)


def differences(answers: list[Answer], grades: Path) -> list[str]:
    students = json.loads(grades.read_text())["students"]
    scores = {(int(s["id"]), lab["id"]): lab["points"] for s in students for lab in s["labs"]}
    return [
        f"student {a.student}, {a.lab} ({a.kind}): planted {a.planted}, got {scores.get((a.student, a.lab))}"
        for a in answers
        if scores.get((a.student, a.lab)) != a.planted
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("students", type=int)
    parser.add_argument("--cllab", type=Path, default=Path(__file__).resolve().parents[1] / "build/bin/cllab")
    parser.add_argument("--labs", nargs="+", default=[], help="their numbers (default: all)")
    parser.add_argument("--kinds", nargs="+", default=[], choices=[*dict.fromkeys(KINDS), *MISBEHAVIOUR])
    parser.add_argument("--sample", type=int, default=5, help="answers per lab in the baseline; 0 for none")
    parser.add_argument("--timeout", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="a new folder to leave the class and its grades in")
    options = parser.parse_args()
    course = (options.cllab.resolve().parents[1] / "share/cllab").resolve()
    labs = load_labs(course, options.labs)
    answers = make_class(labs, options.students, options.kinds)

    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch) / "class"
        folder.mkdir(parents=True)
        write_canvas_download(answers, folder / "submissions.zip")
        command = [options.cllab, "grade", folder / "submissions.zip", "--out", folder / "grades"]
        command += ["--course", course, "--timeout", options.timeout, "--labs", *(lab.id for lab in labs)]
        seconds, peak = timed_with_peak_memory([str(word) for word in command])
        wrong = differences(answers, folder / "grades/grades.json")
        kinds = [answer.kind for answer in answers]
        print(f"{len(answers)} answers:", ", ".join(f"{kinds.count(k)} {k}" for k in sorted(set(kinds))))
        print(f"grading: {seconds:.1f} s on {len(os.sched_getaffinity(0))} processors")
        print(f"the harness's peak memory: {peak / 1024:.0f} MiB")
        print(*wrong, f"{len(wrong)} of {len(answers)} scores differ from the planted ones", sep="\n", flush=True)
        if sample := answers[: options.sample * len(labs)]:
            total = baseline(course, labs, sample, Path(scratch), options.timeout) * len(answers)
            print(f"baseline: {total:.1f} s, scaled from {len(sample)} answers; ratio {seconds / total:.2f}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
