// An experiment's own classes. Tests compile a dictionary for them, which hepherd never sees.
#pragma once

#include <TObject.h>
#include <TString.h>
#include <TVector3.h>

#include <map>
#include <string>
#include <vector>

struct Hit {
  float x = 0;
  Double32_t energy = 0;  //[0,100,12]
  Float16_t time = 0;
  int cells[3] = {};
  std::vector<float> samples;
  std::string tag;
};

struct Track : TObject {
  float pt = 0;
  TVector3 direction;
  TString label;
  ClassDefOverride(Track, 2)
};

struct Record {
  int run = 0;
  double matrix[2][3] = {};
  Hit best;
  std::vector<Hit> hits;
  std::map<int, float> gains;
  int length = 0;
  short* counts = nullptr;  //[length]
  std::string name;
  // Two pointers to one object, which a basket stores once.
  Track* first = nullptr;
  Track* again = nullptr;
};

#ifdef __ROOTCLING__
#pragma link C++ class std::vector < Hit> + ;
#pragma link C++ class std::vector < std::vector < float>> + ;
#pragma link C++ class std::vector < std::vector < std::string>> + ;
#pragma link C++ class std::map < int, std::vector < float>> + ;
#endif
