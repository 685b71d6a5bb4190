import pytest

from deskit import Script, confidence_interval, load, replicate, run

STORE = load("inventory")


def test_a_hand_trace():
    store = STORE.with_settings(first_stock=6, reorder_point=4, order_up_to=8, mean_lead=1).with_streams(
        demands=Script([0.5, 0.75, 1.25], then="never"), sizes=[3, 4, 1], lead=[9, 1.25, 0.75, 9]
    )
    # Month 1: 6 is enough. Month 2: 3 is low, so 5 are ordered, for time 2.25.
    # Month 3: -1 + 5 on the way is not below 4, so nothing more is ordered. Then 3 is low again.
    result = run(store, until=3)
    assert [row[1:] for row in result.rows("STOCK")][1:] == [
        (0, "REVIEW", 6),
        (0.5, "DEMAND", 3),
        (1, "REVIEW", 3),
        (1.25, "DEMAND", -1),
        (2, "REVIEW", -1),
        (2.25, "DELIVER", 4),
        (2.5, "DEMAND", 3),
        (3, "REVIEW", 3),
    ]
    ordering, holding, shortage = 32 + 3 * 5, 6 * 0.5 + 3 * 0.75 + 4 * 0.25 + 3 * 0.5, 5 * 1 * 1
    assert result.time_average("COST") == pytest.approx((ordering + holding + shortage) / 3)


def test_ordering_every_month_agrees_with_the_formula():
    # Demand is 25 a month. What is missing from S is the demand of half a month, plus a lead time.
    table = replicate(STORE.with_settings(reorder_point=150, order_up_to=150), 20, until=62, warmup=2)
    stock = 150 - 25 * (0.5 + 0.75)
    assert stock in confidence_interval(table["STOCK"], 0.99)
    assert 32 + 3 * 25 + stock in confidence_interval(table["COST"], 0.99)


def test_policies_meet_the_same_lead_time_in_the_same_month():
    def deliveries(**policy):
        rows = run(STORE.with_settings(policy), until=30).rows()
        return {time for _, time, event, *_ in rows if event == "DELIVER"}

    assert set() < deliveries(order_up_to=80) < deliveries(reorder_point=99, order_up_to=99)
