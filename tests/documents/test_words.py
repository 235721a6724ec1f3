"""Words, their stems, and the language of a text."""

import pkgutil

import pytest
import snowballstemmer

from sidecar.documents import words
from sidecar.documents.words import language_of, stem, stems_in, words_in

# A sentence, and another form of one of its words.
SENTENCES = {
    "en": ("The servers are restarted in the night.", "restarting"),
    "de": ("Die Rechnungen werden am Ende des Monats verschickt.", "Rechnung"),
    "nl": ("De rekeningen worden aan het einde van de maand verstuurd.", "rekening"),
    "es": ("Las actualizaciones se instalan por la noche.", "actualización"),
    "fr": ("Les journaux sont effacés dans la nuit.", "journal"),
    "pt": ("As atualizações não são instaladas sem uma senha.", "atualização"),
    "it": ("Le fatture sono inviate alla fine del mese.", "fattura"),
    "sv": ("Fakturorna skickas i slutet av månaden och är inte på papper.", "faktura"),
    "fi": ("Laskut ovat kansiossa, ja ne on maksettava heti.", "kansio"),
    "pl": ("Faktury są wysyłane na koniec miesiąca i nie można ich zmienić.", "faktura"),
    "tr": ("Faturalar her ay bu adrese ve bir kez gönderilir.", "adresler"),
    "ru": ("Обновления устанавливаются по ночам.", "обновление"),
    "uk": ("Рахунки надсилають у кінці місяця, і це не можна змінити, якщо є борг.", "рахунком"),
    "sr": ("Рачуни се шаљу на крају месеца и то је све.", "рачун"),
    "el": ("Οι λογαριασμοί στέλνονται κάθε μήνα.", "λογαριασμός"),
    "ar": ("ترسل الملفات في نهاية الشهر", "ملف"),
    "hi": ("किताबें मेज़ पर हैं", "किताब"),
}


@pytest.mark.parametrize("language", SENTENCES)
def test_a_word_matches_its_other_forms(language):
    sentence, word = SENTENCES[language]
    assert language_of(sentence) == language
    assert stems_in(word, language)[0] in stems_in(sentence, language)


def test_every_stemmer_of_snowball_has_its_language():
    used = {name for languages in words._LANGUAGES.values() for name in languages.values()}
    modules = {module.name for module in pkgutil.iter_modules(snowballstemmer.__path__)}
    stemmers = {name.removesuffix("_stemmer") for name in modules if name.endswith("_stemmer")}
    older_forms = {"porter", "dutch_porter", "earlymodernenglish"}
    assert stemmers - older_forms == used - {None}


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("import os, re\nfor de in os.scandir(path): print(de.name, de.stat().st_size)", "en"),
        ("Van der Berg wrote to the board of the bank.", "en"),
        ("", "en"),
        ("設定ファイルを保存します", "ja"),
        ("保存配置文件", "zh"),
    ],
)
def test_code_and_names_are_no_other_language(text, language):
    assert language_of(text) == language


def test_a_short_text_is_in_the_language_that_was_expected():
    assert (language_of("Fertig.", "de"), language_of("Done.", "ru")) == ("de", "en")


def test_a_word_in_another_script_is_stemmed_for_that_script():
    assert stems_in("серверы servers", "ru") == stems_in("сервер server", "en")


def test_words_keep_their_accents_and_stems_lose_them():
    assert words_in("Café_au-LAIT, C++ 天気だ") == ["café", "au", "lait", "cplusplus", "天気", "気だ", "だ"]
    assert stem("cafés") == stem("cafe")


def test_a_power_stays_apart_and_a_wrapped_word_stays_whole():
    assert words_in("2¹⁶ m² 1½") == ["2", "16", "m2", "1", "1", "2"]
    assert "天気" in words_in("今日の天\n気です")
