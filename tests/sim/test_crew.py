import threading

import pytest

from sim.crew import Crew


@pytest.mark.parametrize("threads", [1, 3])
def test_each_job_is_done_once(threads):
    done = []
    Crew(threads).work_through(done.append, [(number,) for number in range(1000)])
    assert sorted(done) == list(range(1000))


@pytest.mark.parametrize("caller_fails", [True, False])
def test_an_error_on_any_thread_reaches_the_caller(caller_fails):
    both_at_work, caller = threading.Barrier(2, timeout=60), threading.current_thread()

    def work():
        both_at_work.wait()
        if (threading.current_thread() is caller) == caller_fails:
            raise KeyError

    with pytest.raises(KeyError):
        Crew(2).work_through(work, [(), ()])
