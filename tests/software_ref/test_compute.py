import itertools
import os
import sys
import threading

import pytest

from software_ref.compute.machine import usable_cores
from software_ref.compute.progress import part_of, tracked
from software_ref.compute.workers import start_workers
from software_ref.errors import InputError


def test_a_stage_reports_its_share_of_the_whole_after_each_item():
    seen = []
    for item in tracked("ab", part_of(seen.append, 0.5, 1)):
        seen.append(item)
    assert seen == ["a", 0.75, "b", 1]


def test_results_keep_their_order_and_progress_counts_them():
    seen = []
    with start_workers(3) as workers:
        assert workers.map(abs, [-4, -3, -2, -1], seen.append) == [4, 3, 2, 1]
    assert seen == [0.25, 0.5, 0.75, 1]


def test_a_slow_task_holds_up_no_other_and_tasks_are_drawn_as_needed():
    release, tasks = threading.Event(), itertools.count()

    def work(task):
        return task if task or release.wait(20) else None

    with start_workers(2) as workers:
        results = list(itertools.islice(workers.as_finished(work, tasks), 10))
        release.set()
        assert sorted(workers.as_finished(work, range(9))) == list(range(9))
    assert len(set(results) - {0, None}) == 10
    assert next(tasks) <= 14


@pytest.mark.parametrize("jobs", [0, -1, 10**6])
def test_a_senseless_number_of_jobs_is_refused(jobs):
    with pytest.raises(InputError, match="must be 1 to 1024"), start_workers(jobs):
        pass


def test_only_the_cores_that_this_process_may_use_are_counted(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(os, "cpu_count", lambda: 128)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {4, 5, 6}, raising=False)
    assert usable_cores() == 3
