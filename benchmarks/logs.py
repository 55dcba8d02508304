"""Peak memory and speed of `petbalance audit-log` on a large log, against one a tenth of its size.

python benchmarks/logs.py [--megabytes 500]

The log is generated: a raid in the 3.3.5a format, in which a tenth of the lines are a pet's, and every pet is
summoned anew now and then. Exits 1 if the command needs 300 MB, or misses an attack. Needs a Unix.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from children import cost_of

MOST_MEMORY_MB = 300
PETS = 8


def write_log(path: Path, megabytes: int) -> int:
    """Returns how many attacks the pets make."""
    step = 0
    with path.open("w", newline="\r\n") as file:
        while file.tell() < megabytes * 1_000_000:
            file.write("".join(_moment(step + offset) for offset in range(1000)))
            step += 1000
    return step


def _moment(step: int) -> str:
    ms, pet = step * 125 % 86_400_000, step % PETS
    time = f"4/14 {ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms % 60_000 / 1000:06.3f}  "
    target = f'0xF130005D91{step // 500:06X},"Target {step // 5000 % 50}",0xa48'
    source = f'0xF140{pet:06X}{step // 2000:06X},"Pet {pet}",0x1114'
    player = f'0x{step % 25 + 1:016X},"Player {step % 25}",0x514'
    blow = f"{200 + step * 7919 % 100},0,1,0,0,0,{'nil' if step % 19 else 1},nil,nil\n"
    attack = "SWING_DAMAGE,{},{}," if step // PETS % 2 else 'SPELL_DAMAGE,{},{},52474,"Bite",0x1,'
    others = (
        f'{time}SPELL_DAMAGE,{player},{target},42897,"Arcane Blast",0x40,{blow}'
        f'{time}SPELL_AURA_APPLIED,{player},{player},36032,"Arcane Blast",0x40,DEBUFF\n'
        f'{time}SPELL_HEAL,{player},{player},55459,"Chain Heal",0x8,1042,0,0,nil\n'
    )
    return time + attack.format(source, target) + blow + 3 * others


def measure(folder: Path, megabytes: int) -> tuple[float, float]:
    """Peak memory in MB, and CPU seconds."""
    attacks = write_log(folder / "log.txt", megabytes)
    with (folder / "audit.json").open("w") as output:
        cost = cost_of("-m", "petbalance", "audit-log", str(folder / "log.txt"), "wolf", "--json", output=output)
    report = json.loads((folder / "audit.json").read_text())
    if attacks != sum(attack["attacks"] for pet in report["pets"] for attack in pet["attacks"]):
        sys.exit("The audit did not count every attack.")
    print(f"{megabytes:5} MB  {report['lines']:10,} lines  {cost.peak_mb:4.0f} MB at peak  {cost.cpu_s:5.1f} s of CPU")
    return cost.peak_mb, cost.cpu_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    megabytes = parser.parse_args().megabytes
    # Compiling the kernel, which happens once, is no part of reading a log.
    subprocess.run(
        [sys.executable, "-m", "petbalance", "run", "wolf", "--timelines", "1"], check=True, capture_output=True
    )
    with tempfile.TemporaryDirectory() as folder:
        small, large = (measure(Path(folder), size) for size in (max(megabytes // 10, 1), megabytes))
    print(f"Ten times the log: {large[0] / small[0]:.2f} times the memory, {large[1] / small[1]:.1f} times the CPU.")
    sys.exit(large[0] >= MOST_MEMORY_MB)


if __name__ == "__main__":
    main()
