"""`course grade` on lesson 03, isolated and with feedback pages, beside the other graders."""

import statistics

from benchmarks.classes import time_grading
from benchmarks.peers import PEERS, time_peer
from benchmarks.timing import format_speedup_row


def measure_section(scratch_directory):
    peers = list(PEERS)
    for size in (30, 300):
        # Ours is short, so it is timed before and after each peer, and the median counts.
        our_times, times = [time_grading(scratch_directory, "03", size)[0]], {}
        for peer in peers:
            times[peer] = time_peer(peer, scratch_directory, size)
            our_times.append(time_grading(scratch_directory, "03", size)[0])
        ours = statistics.median(our_times)
        fastest = min(times, key=times.get)
        for peer, peer_value in times.items():
            goal = 10 if peer == fastest else None
            yield format_speedup_row(
                f"a submission, in a class of {size}", ours, peer, peer_value, goal
            )
        peers = [fastest]  # the others would only add a quarter of an hour
