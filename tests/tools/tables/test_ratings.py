import pytest

from tools.tables.errors import TableError
from tools.tables.movielens import Film, Person
from tools.tables.options import TableOptions
from tools.tables.ratings import read_ratings

DAY = 1_709_251_200  # 1 March 2024
EXPECTED = [("9", "007", 3.5, DAY), ("2", "7", 4.0, DAY + 13 * 86_400)]


def rows(ratings):
    times = [None] * len(ratings) if ratings.times is None else ratings.times
    return [
        (ratings.user_ids[user], ratings.item_ids[item], value, time)
        for user, item, value, time in zip(ratings.users, ratings.items, ratings.values, times, strict=True)
    ]


@pytest.mark.parametrize(
    "text",
    [
        f"userId,movieId,rating,timestamp\n9,007,3.5,{DAY}\n2,7,4.0,{DAY + 13 * 86_400}\n",
        "Stars;Product;Customer;Date\n3,5;007;9;01.03.2024\n4;7;2;14.03.2024\n",
        "user\titem\trating\tdate\n9\t007\t3.5\t45352\n2\t7\t4\t45365\n",
        'user,item,rating,date\n9,007,"3,5",20240301\n2,7,4,20240314\n',
        f"9::007::3.5::{DAY}\r\n2::7::4::{DAY + 13 * 86_400}\r\n",
    ],
)
def test_as_people_save_them(saved, text):
    assert rows(read_ratings(saved(text))) == EXPECTED


def test_of_repeated_pairs_the_latest_is_kept(saved):
    path = saved("user,item,rating,time\na,x,1,9\nb,x,2,5\na,x,3,8\nb,x,4,5\n")
    timed, untimed = read_ratings(path), read_ratings(path, TableOptions(columns=(("time", ""),)))
    assert rows(timed) == [("a", "x", 1, 9), ("b", "x", 4, 5)]
    assert rows(untimed) == [("a", "x", 3, None), ("b", "x", 4, None)]
    assert timed.summary() == "2 ratings: 2 users, 1 items; 2 earlier ratings of the same pairs dropped"


def test_decimals_or_thousands(saved):
    path = saved("user;item;rating\na;x;1.250\n")
    with pytest.raises(TableError, match=r"row 2: the rating '1\.250' .*--decimal"):
        read_ratings(path)
    assert read_ratings(path, TableOptions(decimal="point")).values[0] == 1.25
    assert read_ratings(path, TableOptions(decimal="comma")).values[0] == 1250


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user,item,rating\na,x,4\nb,x,NaN\n", "row 3: the rating 'NaN' stands for a missing value"),
        ("user,item,rating\na,x,1e60\n", "row 2: .*too large"),
        ("user;item;rating\na;x;4,5\nb;x;3.5\n", "row 3: .*one mark"),
        ("1\t2\t3\t4\n", "--header user,item,rating"),
        ("1:\n5,3,2005-09-06\n6,9,2005-09-06\n", "row 3: '6,9,2005-09-06' is not"),
        ("1:\n5,3,2005-09-06\n2:\n6,3,2005-19-06\n", "row 4: "),
        ("1:\n", "no ratings"),
    ],
)
def test_a_fault_is_named_with_its_row(saved, text, message):
    with pytest.raises(TableError, match=message):
        read_ratings(saved(text))


@pytest.mark.parametrize(
    ("files", "person"),
    [
        (
            {
                "u.data": "9\t7\t4\t100\n",
                "u.user": "9|30|F|baker|00000\n",
                "u.item": '7|"Été", A|01-Jan-1995|||0|1|0|0|0|1' + "|0" * 13 + "\n",
            },
            Person(30, "F", "baker"),
        ),
        (
            {
                "ratings.dat": "9::7::4::100\n",
                "users.dat": "9::F::25::3::00000\n",
                "movies.dat": '7::"Été", A::Action|Comedy\n',
            },
            Person(25, "F", "3"),
        ),
        (
            {
                "ratings.csv": "userId,movieId,rating,timestamp\n9,7,4.0,100\n",
                "movies.csv": 'movieId,title,genres\n7,"""Été"", A",Action|Comedy\n',
            },
            None,
        ),
    ],
    ids=["100K", "1M", "CSV"],
)
def test_movielens_editions_by_folder_and_by_file(saved, files, person):
    file, *_ = [saved(text, name, "latin-1") for name, text in files.items()]
    for ratings in (read_ratings(file), read_ratings(file.parent)):
        assert rows(ratings) == [("9", "7", 4, 100)]
        assert ratings.films == {"7": Film('"Été", A', ("Action", "Comedy"))}
        assert ratings.people.get("9") == person


def test_netflix_prize_files_apart_and_joined(saved, tmp_path):
    one, two = "1:\n50,3,2024-03-01\n60,5,2024-03-01\n", "2:\r\n50,1,2024-03-01\r\n"
    saved(one, "training_set/mv_0000001.txt")
    saved(two, "training_set/mv_0000002.txt")
    saved("1,2003,Up, Up\n2,NULL,Down\n", "movie_titles.txt")
    for path in (tmp_path, tmp_path / "training_set", saved(one + two, "joined.txt")):
        ratings = read_ratings(path)
        assert rows(ratings) == [("50", "1", 3, DAY), ("60", "1", 5, DAY), ("50", "2", 1, DAY)]
        assert ratings.films["1"].title == "Up, Up"


def test_a_folder_without_ratings(tmp_path):
    with pytest.raises(TableError, match="Name the file itself"):
        read_ratings(tmp_path)


def test_the_real_movielens_100k(data_dir):
    ratings = read_ratings(data_dir / "ml-100k")
    assert ratings.summary() == "100,000 ratings: 943 users, 1,682 items"
    assert (len(ratings.people), len(ratings.films)) == (943, 1682)
    lines = [line.split() for line in (data_dir / "ml-100k" / "u.data").read_text().splitlines()]
    assert rows(ratings) == [(user, item, int(value), int(time)) for user, item, value, time in lines]
