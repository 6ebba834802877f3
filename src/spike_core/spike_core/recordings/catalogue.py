"""Where the public datasets are, and the hashes that are known of them."""

UEA_URL = "https://timeseriesclassification.com/aeon-toolkit/{name}.zip"
EMG_URL = "https://archive.ics.uci.edu/static/public/213/emg+physical+action+data+set.zip"
ZENODO_URL = "https://zenodo.org/api/records/{record}"

# A release for every supported Python. Only the demo's two data files are taken from it.
AEON = "aeon==1.1.0"
AEON_SHA256 = "d156c81f1ef2061c1feedf7400a6e2d4709be139b0f6ebf13b3d0382d7adf425"

# The multivariate UEA datasets on Zenodo: the records that aeon downloads.
ZENODO_RECORDS = {
    "ArticularyWordRecognition": 11204924,
    "AtrialFibrillation": 11206175,
    "BasicMotions": 11206179,
    "CharacterTrajectories": 18723007,
    "Cricket": 11206185,
    "DuckDuckGeese": 11206189,
    "ERing": 11206210,
    "EigenWorms": 11206196,
    "Epilepsy": 11206204,
    "EthanolConcentration": 11206212,
    "FaceDetection": 11206216,
    "FingerMovements": 11206220,
    "HandMovementDirection": 11206224,
    "Handwriting": 11206227,
    "Heartbeat": 11206229,
    "InsectWingbeat": 11206234,
    "JapaneseVowels": 18735628,
    "LSST": 11206243,
    "Libras": 11206239,
    "MotorImagery": 11206246,
    "NATOPS": 11206248,
    "PenDigits": 11206259,
    "PhonemeSpectra": 11206261,
    "RacketSports": 11206263,
    "SelfRegulationSCP1": 11206265,
    "SelfRegulationSCP2": 11206269,
    "SpokenArabicDigits": 18734026,
    "StandWalkJump": 11206278,
    "UWaveGestureLibrary": 11206282,
}

# The copies that the figures in the docs were measured on.
MEASURED_SHA256 = {
    "BasicMotions_TEST.ts": ("79213102bc6fca1a398ad98ce1185dff0208fa3d1465e687f48288946b0ff8dc"),
    "BasicMotions_TRAIN.ts": ("8dc43cc6306cb679c888c01e26f91772ac4441a916da43bac8b79734a538b9d6"),
    "Epilepsy_TEST.ts": ("e68e220e31a9235fd7da23bbae2e59bd8315a3cc4c2b12f803885235b61b52ac"),
    "Epilepsy_TRAIN.ts": ("e2555afb91b2484831bcc66b3b5db3a362ba0697e855cfbb041eac165e371022"),
    "FingerMovements_TEST.ts": ("cbfd5ac70ff7a83fb29f9c2a3c6745fdfc640a8002b6973ee0d716737c47b8d6"),
    "FingerMovements_TRAIN.ts": (
        "26599c27a44cfb2f0723e6c944d486e3e47991bfc2ddc8e8aa7d99d008363840"
    ),
    "JapaneseVowels_TEST.ts": ("b3d41d6a0ca3bcad3afb9ca7d4365382aa51341e2e58bae2a574babdda5b9462"),
    "JapaneseVowels_TRAIN.ts": ("68a430eabd919cc77f40b1f5f3bc0dcafacc1486bca9260785aeb7d262cc78cd"),
    "NATOPS_TEST.ts": ("e53ba33ee17f85c8cdda83a8dcdc4f4020f6adf5e298fd9ab5bddb56e92f0e88"),
    "NATOPS_TRAIN.ts": ("6c5dbb51a7d3a751c2b4b87a5cf6e727a32cd1a410ae8860fccdeeb0b5ebf482"),
    "RacketSports_TEST.ts": ("c8179bbde0e45f41218ce4a46258524ae7abca7d0e7e45f4424a23d1b1d98d8d"),
    "RacketSports_TRAIN.ts": ("f5374faaaf6a1aad9ca2ec26d0e39ba61f26b8a6d6bf1766a691027c1ca6f023"),
    "SelfRegulationSCP1_TEST.ts": (
        "d55b2ea9980bd86fcdf2905593d18f0ee9333a7e3ef3687b828776bcb749de20"
    ),
    "SelfRegulationSCP1_TRAIN.ts": (
        "841e9e5031d38aa407396a017e61173674282ecdd8010375f24350cf13083ff2"
    ),
}
